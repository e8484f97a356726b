import { type ErrorCode, errorCodes, HeddleError, messageOf } from '@heddle/core/errors'

const MAX_MESSAGE_CHARS = 1000
const MAX_STACK_CHARS = 3000

/** An error as plain, bounded data. Cloning an error drops its class and code, and fails on some fields. */
export interface ErrorReport {
  readonly name: string
  readonly message: string
  readonly code?: string
  readonly stack?: string
  readonly causeName?: string
}

export function reportError(error: unknown): ErrorReport {
  const message = messageOf(error).slice(0, MAX_MESSAGE_CHARS)
  if (!(error instanceof Error)) return { name: 'Error', message }
  const { code, cause } = error as NodeJS.ErrnoException
  return {
    name: nameOf(error),
    message,
    ...(code !== undefined && { code: String(code).slice(0, 100) }),
    ...(typeof error.stack === 'string' && { stack: error.stack.slice(0, MAX_STACK_CHARS) }),
    ...(cause instanceof Error && { causeName: nameOf(cause) }),
  }
}

export function reviveError({ name, message, code, stack }: ErrorReport): Error {
  const known = code !== undefined && Object.hasOwn(errorCodes, code)
  const error = known ? new HeddleError(code as ErrorCode, message) : new Error(message)
  return Object.assign(error, { name, code, stack })
}

/** Most subclasses leave `name` as 'Error'. */
function nameOf(error: Error): string {
  return String(error.name === 'Error' ? error.constructor.name || 'Error' : error.name).slice(0, 100)
}
