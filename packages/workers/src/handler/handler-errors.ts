// Registered, so that an error from another copy of the package is still recognised.
const nonRetryable = Symbol.for('heddle.nonRetryable')

/** Fails the record without retries: it goes straight to the dead-letter topic, or else blocks its lane. */
export class NonRetryableError extends Error {
  override readonly name: string = 'NonRetryableError'
  declare readonly code?: string

  constructor(message?: string, options?: ErrorOptions & { code?: string }) {
    super(message, options)
    Object.defineProperty(this, nonRetryable, { value: true })
    if (options?.code !== undefined) this.code = options.code
  }
}

/** Asks for the next attempt after a delay of its own. Any error with a `retryAfterMs` field does the same. */
export class RetryAfterError extends Error {
  override readonly name: string = 'RetryAfterError'
  readonly retryAfterMs: number

  constructor(message: string, retryAfterMs: number, options?: ErrorOptions) {
    super(message, options)
    this.retryAfterMs = retryAfterMs
  }
}

export function isNonRetryable(error: unknown): boolean {
  return nonRetryable in Object(error)
}
