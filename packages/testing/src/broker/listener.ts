import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { messageOf } from '@heddle/core/errors'
import { invalidOption } from '../option-rules.ts'
import { HOST } from './cluster-state.ts'
import { Connection, type NodeContext } from './connection.ts'

export interface Listener {
  readonly port: number
  dropConnections(): void
  close(): Promise<void>
}

/** One node's port, on loopback only. */
export async function listen(port: number, node: NodeContext): Promise<Listener> {
  const connections = new Set<Connection>()
  const server = createServer({ noDelay: true }, (socket) => {
    const connection = new Connection(socket, node)
    connections.add(connection)
    socket.on('close', () => connections.delete(connection))
  })
  try {
    await once(server.listen(port, HOST), 'listening')
  } catch (cause) {
    throw invalidOption(`The embedded broker cannot listen on port ${port}: ${messageOf(cause)}`, { cause })
  }
  server.on('error', node.report)

  const dropConnections = (): void => {
    for (const connection of connections) connection.drop()
  }
  return {
    port: (server.address() as AddressInfo).port,
    dropConnections,
    close() {
      dropConnections()
      return server[Symbol.asyncDispose]()
    },
  }
}
