// Kafka's zigzag varints. Lengths and offset deltas stay below 2^30, where the 32-bit forms are exact.

export const MAX_VARINT_BYTES = 5
export const MAX_VARLONG_BYTES = 10

export function varintBytes(value: number): number {
  return ((38 - Math.clz32((value << 1) ^ (value >> 31))) / 7) | 0 || 1
}

/** Returns the position after the value. */
export function writeVarint(target: Uint8Array, position: number, value: number): number {
  let rest = ((value << 1) ^ (value >> 31)) >>> 0
  let at = position
  for (; rest > 0x7f; rest >>>= 7) target[at++] = rest | 0x80
  target[at] = rest
  return at + 1
}

/** For timestamp deltas, which pass 32 bits when the records of a batch lie weeks apart. */
export function writeVarlong(target: Uint8Array, position: number, value: number): number {
  if ((value | 0) === value) return writeVarint(target, position, value)
  const wide = BigInt(value)
  let rest = (wide << 1n) ^ (wide >> 63n)
  let at = position
  for (; rest > 0x7fn; rest >>= 7n) target[at++] = Number(rest & 0x7fn) | 0x80
  target[at] = Number(rest)
  return at + 1
}
