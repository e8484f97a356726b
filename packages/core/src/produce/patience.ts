const MOST_TIMES = 16

/**
 * How long to wait for one broker's reply to a write. The kernel hides how much of a request has left, so a slow
 * uplink looks like silence, and with a fixed timeout the same request would be cut off for ever.
 */
export class Patience {
  readonly #leastMs: number
  /** By size, or each small request that got through would shorten the wait for the large ones again. */
  #msPerByte = 0
  /** Or the silence after a small request would give a large one minutes. */
  #mostMs = 0

  constructor(leastMs: number) {
    this.#leastMs = leastMs
  }

  /** Gives `request` its timeout, which doubles after a long wait in vain and halves after a quick reply. */
  async allow<Reply>(bytes: number, request: (timeoutMs: number) => Promise<Reply>): Promise<Reply> {
    const ms = Math.max(Math.min(Math.round(bytes * this.#msPerByte), this.#mostMs), this.#leastMs)
    const startedAt = performance.now()
    try {
      const reply = await request(ms)
      if (ms > this.#leastMs && performance.now() - startedAt < ms / 4) {
        this.#msPerByte = ms / 2 / bytes
        if (ms === this.#mostMs) this.#mostMs = Math.round(ms / 2)
      }
      return reply
    } catch (error) {
      if (performance.now() - startedAt > ms / 2) {
        const longerMs = Math.min(ms * 2, this.#leastMs * MOST_TIMES)
        this.#msPerByte = Math.max(longerMs / bytes, this.#msPerByte)
        this.#mostMs = Math.max(longerMs, this.#mostMs)
      }
      throw error
    }
  }
}
