import { once } from 'node:events'
import type { IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { parseOptions } from '@heddle/core/config/parse-options'
import { HeddleError, messageOf } from '@heddle/core/errors'
import { z } from 'zod'
import { History, SAMPLE_INTERVAL_MS } from './history.ts'
import { type Reply, route, type StatusSource, textReply } from './routes.ts'

const optionsSchema = z.strictObject({
  port: z.int().min(0).max(65_535),
  host: z.string().min(1).optional(),
})

export interface StatusServerOptions {
  /** 0 picks a free one. */
  port: number
  /** Loopback unless given. The server has no authentication. */
  host?: string | undefined
}

export interface StatusServer extends AsyncDisposable {
  readonly url: string
  readonly port: number
  close(): Promise<void>
}

/** Serves a processor's probes, metrics and live page, read-only. It never keeps the process alive by itself. */
export async function serveStatus(processor: StatusSource, options: StatusServerOptions): Promise<StatusServer> {
  const { port, host } = parseOptions(optionsSchema, options)
  const history = new History()

  function answer(request: IncomingMessage): Reply {
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      return { ...textReply(405, 'This server is read-only.'), headers: { allow: 'GET, HEAD' } }
    }
    // Otherwise any web site could point a name of its own at 127.0.0.1 and read from a visitor's machine.
    if (host === undefined && !/^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i.test(request.headers.host ?? 'localhost')) {
      return textReply(403, 'Ask for localhost, or start the status server with a host.')
    }
    const url = URL.parse(request.url ?? '/', 'http://localhost')
    try {
      return url === null ? textReply(400, 'Bad request.') : route(url, processor, history)
    } catch (error) {
      return textReply(500, messageOf(error))
    }
  }

  // An `import` of node:http also loads Node's fetch client.
  const server = process.getBuiltinModule('http').createServer((request, response) => {
    const { status, type, body, headers } = answer(request)
    response.writeHead(status, {
      'content-type': `${type}; charset=utf-8`,
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      ...headers,
    })
    response.end(body)
  })
  server.on('connection', (socket) => socket.unref())
  await once(server.listen(port, host ?? '127.0.0.1'), 'listening').catch((cause) => {
    throw new HeddleError('HEDDLE_STATUS_SERVER', `The status server cannot listen: ${messageOf(cause)}`, { cause })
  })
  server.unref()

  const sample = (): void => history.add(Date.now(), processor.status())
  const sampler = setInterval(sample, SAMPLE_INTERVAL_MS).unref()
  sample()

  const bound = server.address() as AddressInfo
  async function close(): Promise<void> {
    clearInterval(sampler)
    const closed = new Promise((resolve) => server.close(resolve))
    server.closeAllConnections()
    await closed
  }
  return {
    url: `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`,
    port: bound.port,
    close,
    [Symbol.asyncDispose]: close,
  }
}
