/** Up to this size, posting a copy to a thread costs less than keeping shared memory. */
const LARGEST_PRIVATE_BYTES = 8 * 1024

const SWEEP_INTERVAL_MS = 5000

interface SizeClass {
  readonly free: Buffer[]
  /** The fewest free slabs since the last sweep: so many were not needed. */
  unused: number
}

/** Rounds up to one of four sizes per doubling, which wastes at most a fifth. */
function classSize(bytes: number): number {
  const step = 2 ** (29 - Math.clz32(bytes - 1))
  return Math.ceil(bytes / step) * step
}

/**
 * Shared memory for fetched bytes. It is reused because a dropped slab is freed only after every thread that saw it
 * has collected garbage.
 */
export class SlabPool {
  readonly #maxBytes: number
  readonly #classes = new Map<number, SizeClass>()
  /** Free and lent slabs together. */
  #bytes = 0
  #sweeper: NodeJS.Timeout | undefined

  /** Keeps no returned slab while all slabs together exceed `maxBytes`. */
  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes
  }

  get bytes(): number {
    return this.#bytes
  }

  /** At least `bytes` long, with arbitrary contents. */
  take(bytes: number): Buffer {
    if (bytes <= LARGEST_PRIVATE_BYTES) return Buffer.allocUnsafeSlow(bytes)
    const size = classSize(bytes)
    const reused = this.#reuse(size) ?? this.#reuse(classSize(size + 1))
    if (reused) return reused
    this.#bytes += size
    return Buffer.from(new SharedArrayBuffer(size))
  }

  give(slab: Buffer): void {
    if (slab.length <= LARGEST_PRIVATE_BYTES) return
    if (this.#bytes > this.#maxBytes) {
      this.#bytes -= slab.length
      return
    }
    const sizeClass = this.#classes.get(slab.length)
    if (sizeClass) sizeClass.free.push(slab)
    else this.#classes.set(slab.length, { free: [slab], unused: 0 })
    this.#sweepLater()
  }

  #reuse(size: number): Buffer | undefined {
    const sizeClass = this.#classes.get(size)
    const slab = sizeClass?.free.pop()
    if (sizeClass) sizeClass.unused = Math.min(sizeClass.unused, sizeClass.free.length)
    return slab
  }

  #sweepLater(): void {
    this.#sweeper ??= setTimeout(() => this.#sweep(), SWEEP_INTERVAL_MS).unref()
  }

  #sweep(): void {
    this.#sweeper = undefined
    for (const [size, sizeClass] of this.#classes) {
      this.#bytes -= size * sizeClass.free.splice(0, sizeClass.unused).length
      sizeClass.unused = sizeClass.free.length
      if (sizeClass.unused === 0) this.#classes.delete(size)
    }
    if (this.#classes.size > 0) this.#sweepLater()
  }
}
