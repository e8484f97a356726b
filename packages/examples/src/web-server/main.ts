import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import { createProcessor } from 'heddle'
import { json } from 'heddle/handler'
import { connection, stopSignal, topic } from '../environment.ts'

/** The open responses of /events: live objects that could not be sent to a thread. */
const browsers = new Set<ServerResponse>()
const MAX_UNSENT_BYTES = 1024 * 1024

// Each instance has its own browsers, so each needs its own group.
const processor = createProcessor({
  ...connection,
  topics: [topic],
  // A plain object runs on the main thread with its closures. Ordering, retries and commits are as on threads.
  handler: {
    value: json(),
    handle({ value }) {
      for (const browser of browsers) {
        if (browser.writableLength > MAX_UNSENT_BYTES) browser.destroy()
        else browser.write(`data: ${JSON.stringify(value)}\n\n`)
      }
    },
  },
})

const server = createServer((request, response) => {
  if (request.url === '/events') {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
    browsers.add(response.on('close', () => browsers.delete(response)))
  } else if (request.url === '/readyz') response.writeHead(processor.health().ready ? 200 : 503).end()
  else response.writeHead(404).end()
})
await once(server.listen(Number(process.env.PORT ?? 3000), '127.0.0.1'), 'listening')
console.log('Listening')

// The server outlives the processor, so that records in hand still reach their browsers.
await processor.run({ signal: stopSignal() }).finally(() => {
  for (const browser of browsers) browser.end()
  server.close()
})
