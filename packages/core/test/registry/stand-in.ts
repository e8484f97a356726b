import { once } from 'node:events'
import { createServer, type IncomingMessage, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'

/** Serves fixed replies by path, and Confluent's "not found" for the rest. Set `override` to make it misbehave. */
export async function startStandIn(replies: Record<string, object>) {
  const registry = { url: '', requests: [] as IncomingMessage[], override: undefined as RequestListener | undefined }
  const server = createServer((request, response) => {
    registry.requests.push(request)
    if (registry.override) return registry.override(request, response)
    const reply = replies[request.url!.replace('/base/', '').split('?')[0]!]
    response.writeHead(reply ? 200 : 404).end(JSON.stringify(reply ?? { error_code: 40403 }))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  registry.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/base`
  return registry
}
