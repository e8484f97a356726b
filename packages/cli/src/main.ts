import { enableCompileCache } from 'node:module'
import { CommanderError } from 'commander'
import { createProgram } from './program.ts'
import { describeFailure } from './terminal/failure.ts'

// Most of the time to the first record goes on compiling the modules that a command loads.
enableCompileCache()

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may close the pipe once it has enough.
  if (error.code === 'EPIPE') return
  // At once: a clean stop would commit the records whose output was lost.
  process.stderr.write(`Cannot write to stdout: ${error.message}\n`)
  process.exit(1)
})
// Logs and progress are not worth a crash, and there is nowhere left to report their loss.
process.stderr.on('error', () => {})

async function main(): Promise<never> {
  try {
    await createProgram().parseAsync()
  } catch (error) {
    const helpWasShown = error instanceof CommanderError && /^commander\.(help|version)/.test(error.code)
    if (!helpWasShown) process.stderr.write(describeFailure(error))
    process.exitCode = error instanceof CommanderError ? error.exitCode : 1
  }
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))))
  // A handler or a configuration file may have left a timer or a socket open on this thread.
  process.exit()
}

// Not awaited: in the bundle, a command's code may import this module, which must have finished loading by then.
void main()
