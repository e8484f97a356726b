/** A count of things under way, which can be awaited until it is zero. */
export class Tally {
  #count = 0
  #zero: PromiseWithResolvers<void> | undefined = undefined

  get isZero(): boolean {
    return this.#count === 0
  }

  add(): void {
    this.#count++
  }

  remove(): void {
    if (--this.#count > 0 || this.#zero === undefined) return
    this.#zero.resolve()
    this.#zero = undefined
  }

  async zero(): Promise<void> {
    if (this.#count === 0) return
    this.#zero ??= Promise.withResolvers()
    await this.#zero.promise
  }
}
