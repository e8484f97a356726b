import { spawn } from 'node:child_process'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export interface Scratch extends AsyncDisposable {
  readonly path: string
  /** From now on nothing removes it. */
  keep(): void
}

// Its input closes when this process ends, however that happens. The pause lets the children that write there die first.
const SWEEPER = 'read _; sleep 1; rm -rf "$1"'

/** A new directory that is removed on disposal, or else just after this process has ended. */
export async function openScratch(prefix: string = join(tmpdir(), 'heddle-')): Promise<Scratch> {
  const path = await mkdtemp(prefix)
  const sweeper = spawn('sh', ['-c', SWEEPER, 'sh', path], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] })
  sweeper.unref()
  return {
    path,
    keep: () => void sweeper.kill(),
    async [Symbol.asyncDispose]() {
      if (!sweeper.killed) await rm(path, { recursive: true, force: true })
      sweeper.kill()
    },
  }
}

/** The same for a command. Every temporary directory that it makes afterwards is inside this one. */
export async function openCommandScratch(command: string): Promise<Scratch> {
  const scratch = await openScratch(join(tmpdir(), `heddle-${command}-`))
  process.env.TMPDIR = scratch.path
  return scratch
}
