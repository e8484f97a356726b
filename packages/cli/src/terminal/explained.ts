import { HeddleError } from '@heddle/core/errors'

/** The same failure, with `what` put before its message. */
export function explained(cause: unknown, what: string): unknown {
  return cause instanceof HeddleError ? new HeddleError(cause.code, `${what} ${cause.message}`, { cause }) : cause
}

export function lacksPermission(error: unknown): error is HeddleError {
  return error instanceof HeddleError && error.code === 'HEDDLE_AUTHORIZATION'
}
