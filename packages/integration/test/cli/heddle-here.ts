import { createProgram } from '@heddle/cli/program'
import { vi } from 'vitest'

vi.mock('@heddle/cli/terminal/stop-signal', () => ({ runToEnd: (job) => job(new AbortController().signal) }))

/** Runs a command in this process, which saves a second of start-up, and returns its stdout. One at a time. */
export async function heddleHere(...args: string[]): Promise<string> {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
  try {
    await createProgram().parseAsync(args, { from: 'user' })
    return write.mock.calls.map(([text]) => text).join('')
  } finally {
    write.mockRestore()
  }
}
