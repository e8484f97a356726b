import { createInterface } from 'node:readline'
import { settlesWithin } from '@heddle/core/waits'
import { Child } from '../child.ts'
import type { MemberBuild } from './build-member.ts'
import type { MemberReport, MemberSettings } from './member/messages.ts'

/** Past any drain that these runs configure, with its last commit and the threads' clean-up. */
const STOP_MS = 40_000

/** A processor in another process. */
export class MemberProcess {
  readonly name: string
  readonly child: Child
  /** It has been through its first rebalance. */
  joined = false
  frozen = false
  /** It was told to stop, or killed. */
  dismissed = false
  readonly #askers: ((report: MemberReport | undefined) => void)[] = []

  constructor({ main, compileCache }: MemberBuild, settings: MemberSettings) {
    this.name = settings.name
    this.child = new Child(process.execPath, [main, JSON.stringify(settings)], {
      env: { NODE_COMPILE_CACHE: compileCache },
    })
    createInterface({ input: this.child.process.stdout! }).on('line', (line) => {
      if (line.startsWith('{')) this.#askers.shift()?.(JSON.parse(line))
      this.joined ||= line === 'running'
    })
    void this.child.exited.then(() => {
      for (const answer of this.#askers.splice(0)) answer(undefined)
    })
  }

  async untilJoined(): Promise<this> {
    await this.child.waitFor(/^running$/m, 60_000)
    return this
  }

  /** Undefined once it has exited. */
  async report(timeoutMs = 30_000): Promise<MemberReport | undefined> {
    if (!this.child.running) return undefined
    this.child.stdin.write('\n')
    const answer = new Promise<MemberReport | undefined>((resolve) => this.#askers.push(resolve))
    if (await settlesWithin(timeoutMs, answer)) return answer
    throw new Error(`${this.name} gave no report in ${timeoutMs} ms.`)
  }

  /** Sends SIGTERM, and throws unless the process then exits by itself with code 0. */
  async stop(): Promise<void> {
    this.dismissed = true
    const deadline = setTimeout(() => this.child.signal('SIGKILL'), STOP_MS)
    const { code, stderr } = await this.child.kill('SIGTERM')
    clearTimeout(deadline)
    if (code !== 0) throw new Error(`${this.name} did not stop cleanly: ${stderr.trim() || 'it never exited'}`)
  }

  async kill(): Promise<void> {
    this.dismissed = true
    await this.child.kill()
  }

  async freezeUntil(thaw: () => Promise<unknown>): Promise<void> {
    this.frozen = true
    this.child.signal('SIGSTOP')
    try {
      await thaw()
    } finally {
      this.child.signal('SIGCONT')
      this.frozen = false
    }
  }
}
