/** Every code that Heddle raises, with what it means. The errors page is generated from this table. */
export const errorCodes = {
  HEDDLE_INVALID_OPTION: 'An option or Kafka property is unknown, or its value is not allowed.',
  HEDDLE_INVALID_STATE: 'A method was called at a time when it cannot work, such as after `close`.',
  HEDDLE_CORRUPT_BATCH: 'A record batch failed its checksum or is malformed. Its partition halts; the others go on.',
  HEDDLE_BATCH_TOO_LARGE: 'A batch inflates past `maxInflatedBatchBytes`. Its partition halts until that is raised.',
  HEDDLE_DESERIALIZATION: 'A key or value could not be deserialized, or failed its schema.',
  HEDDLE_INVALID_OUTPUT: 'A record to produce has a bad topic, partition, timestamp or header, or has no JSON form.',
  HEDDLE_OUTPUT_TOO_LARGE: 'A record to produce is larger than `max.request.size`, or than its topic accepts.',
} as const

export type ErrorCode = keyof typeof errorCodes

// A registered symbol, so that `instanceof` survives two copies of the package.
const brand = Symbol.for('heddle.error')

/** A failure with a stable `code`. Its message names the cause, and never holds secrets or record contents. */
export class HeddleError extends Error {
  override readonly name: string = 'HeddleError'
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
    Object.defineProperty(this, brand, { value: true })
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass must keep the ordinary prototype check
    if (this !== HeddleError) return Function.prototype[Symbol.hasInstance].call(this, value)
    return typeof value === 'object' && value !== null && brand in value
  }
}

/** The message of anything that can be thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
