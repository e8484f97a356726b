import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:net'

const handedOut = new Set<number>()

/** Picks below the ephemeral range, where no outgoing connection can take the port before its server binds it. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000)
    if (handedOut.has(port)) continue
    handedOut.add(port)
    const probe = createServer().listen(port, '127.0.0.1')
    try {
      await once(probe, 'listening')
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') continue
      throw error
    }
    await probe[Symbol.asyncDispose]()
    return port
  }
}
