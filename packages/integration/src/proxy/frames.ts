import type { Socket } from 'node:net'

/** Calls `onFrame` with each size-prefixed frame that arrives, without its size. */
export function readFrames(socket: Socket, onFrame: (frame: Buffer) => void): void {
  let chunks: Buffer[] = []
  let held = 0
  let needed = 4
  socket.on('data', (chunk: Buffer) => {
    chunks.push(chunk)
    held += chunk.length
    if (held < needed) return
    let rest = Buffer.concat(chunks)
    for (;;) {
      needed = rest.length < 4 ? 4 : 4 + rest.readUInt32BE(0)
      if (rest.length < needed) break
      onFrame(rest.subarray(4, needed))
      rest = rest.subarray(needed)
    }
    chunks = [rest]
    held = rest.length
  })
}

export function writeFrame(socket: Socket, frame: Buffer): void {
  const size = Buffer.alloc(4)
  size.writeUInt32BE(frame.length)
  socket.cork()
  socket.write(size)
  socket.write(frame)
  socket.uncork()
}

/**
 * Swaps the port of each loopback address in a reply. Every version of every reply that names a broker puts the port's
 * four bytes right after the host, so no schema is needed and no length changes.
 */
export async function rewritePorts(frame: Buffer, replace: (port: number) => Promise<number>): Promise<void> {
  for (const match of frame.toString('latin1').matchAll(/(?:127\.0\.0\.1|localhost)(?=\0\0)/g)) {
    const at = match.index + match[0].length
    frame.writeInt32BE(await replace(frame.readInt32BE(at)), at)
  }
}
