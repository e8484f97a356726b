/**
 * A key's lane: 53 bits of hash, as a whole number. Equal bytes always share a lane. Two different keys share one
 * once in 2^53 pairs, which costs them only their concurrency.
 */
export function laneOf(bytes: Uint8Array, start: number, length: number, seed: number): number {
  let low = Math.imul(seed ^ length, 0x297a2d39)
  let high = Math.imul(seed + length, 0x2c1b3c6d)
  for (let at = start, end = start + length; at < end;) {
    let word = bytes[at++]!
    for (let shift = 8; shift < 32 && at < end; shift += 8) word |= bytes[at++]! << shift
    low = Math.imul(low ^ word, 0x9e3779b1)
    low ^= low >>> 15
    high = Math.imul(high + word, 0x85ebca6b)
    high ^= high >>> 13
  }
  return (Math.imul(high, 0x27d4eb2f) >>> 11) * 2 ** 32 + (Math.imul(low, 0x165667b1) >>> 0)
}

/** From the high bits, which the last multiplication has mixed best. */
export function threadOfLane(lane: number, partition: number, threads: number): number {
  return (((Math.abs(lane) / 2 ** 37) | 0) + partition) % threads
}
