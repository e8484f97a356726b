const SEED = 0x9747b28c
const MIX = 0x5bd1e995

/**
 * The non-negative hash by which Java's producer picks a key's partition. It reads a range in place, and threads
 * cannot load the network client, which has its own.
 */
export function partitionHash(bytes: Uint8Array, start: number, end: number): number {
  let hash = SEED ^ (end - start)
  let at = start
  for (; at + 4 <= end; at += 4) {
    const word = Math.imul(bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24), MIX)
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX)
  }
  if (at < end) {
    for (let shift = 0; at < end; shift += 8) hash ^= bytes[at++]! << shift
    hash = Math.imul(hash, MIX)
  }
  hash = Math.imul(hash ^ (hash >>> 13), MIX)
  return (hash ^ (hash >>> 15)) & 0x7fffffff
}
