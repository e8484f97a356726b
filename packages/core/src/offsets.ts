/** `Math.max` for offsets, which are bigints. */
export function higher(a: bigint, b: bigint): bigint {
  return a > b ? a : b
}

export function lower(a: bigint, b: bigint): bigint {
  return a < b ? a : b
}
