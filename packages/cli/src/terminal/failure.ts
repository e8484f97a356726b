import { printable } from '@heddle/core/config/printable'
import { HeddleError, messageOf } from '@heddle/core/errors'
import { CommanderError } from 'commander'

/** What to print for the error that ended a command: its code and message, or the stack if it is not one of ours. */
export function describeFailure(error: unknown): string {
  return `${failureText(error).split('\n').map(printable).join('\n')}\n`
}

function failureText(error: unknown): string {
  if (error instanceof HeddleError) return `${error.code}: ${error.message}`
  if (error instanceof CommanderError) {
    // `--flag=value`, stray arguments and a list of brokers are quoted whole, and may hold a secret.
    const message = error.message
      .replace(/^error: /, '')
      .replace(/(unknown option '[^=']*)=.*'/s, "$1'")
      .replace(/^(option '--brokers[^']*') argument '.*'/s, '$1')
      .replace(/^(too many arguments.*? but got \d+): .*/s, '$1.')
    return `HEDDLE_INVALID_OPTION: ${message}`
  }
  return (error instanceof Error && error.stack) || messageOf(error)
}
