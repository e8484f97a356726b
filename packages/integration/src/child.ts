import { type ChildProcess, spawn } from 'node:child_process'
import type { Writable } from 'node:stream'
import { until } from './until.ts'

export interface ChildOptions {
  cwd?: string
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv
  /** Written to stdin, which is then closed. Without it stdin stays open. */
  input?: string | Uint8Array
}

export interface Exit {
  code: number | null
  signal: NodeJS.Signals | null
  stdout: string
  stderr: string
}

// The shell becomes the command, so the pid and its signals are the command's own. A watcher stays behind on descriptor 3
// and kills the new process group when that closes, which it does even if this process is killed with SIGKILL.
const TETHER = '(trap "" INT TERM; read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-'

/** A process that cannot outlive this one. */
export class Child {
  readonly process: ChildProcess
  readonly exited: Promise<Exit>
  running = true
  stderr = ''
  stdout = ''
  readonly #stdoutChunks: Buffer[] = []
  readonly #commandLine: string

  constructor(command: string, args: readonly string[] = [], { cwd, env, input }: ChildOptions = {}) {
    this.#commandLine = [command, ...args].join(' ')
    this.process = spawn('sh', ['-c', TETHER, 'sh', command, ...args], {
      cwd,
      env: { ...process.env, ...env },
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      detached: true,
    })
    const decoder = new TextDecoder()
    this.process.stdout!.on('data', (chunk: Buffer) => {
      this.#stdoutChunks.push(chunk)
      this.stdout += decoder.decode(chunk, { stream: true })
    })
    this.process.stderr!.setEncoding('utf8').on('data', (text: string) => {
      this.stderr += text
    })
    // A command may exit without reading its input; its exit code tells the story.
    this.stdin.on('error', () => {})
    if (input !== undefined) this.stdin.end(input)
    this.process.once('exit', () => this.process.stdio[3]!.destroy())
    this.exited = new Promise((resolve, reject) => {
      this.process.once('error', reject).once('close', (code, signal) => {
        this.running = false
        resolve({ code, signal, stdout: this.stdout, stderr: this.stderr })
      })
    })
  }

  get pid(): number {
    return this.process.pid!
  }

  get stdin(): Writable {
    return this.process.stdin!
  }

  get stdoutBytes(): Buffer {
    return Buffer.concat(this.#stdoutChunks)
  }

  /** The complete lines of stdout so far. */
  get lines(): string[] {
    return this.stdout.split('\n').slice(0, -1)
  }

  /** Those lines that hold a JSON object, parsed. */
  jsonLines<T = Record<string, unknown>>(): T[] {
    return this.lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line))
  }

  /** Waits for a text on stdout or stderr. Fails at once if the process exits without it. */
  async waitFor(pattern: string | RegExp, timeoutMs = 30_000): Promise<void> {
    const seen = (): boolean =>
      [this.stdout, this.stderr].some((text) =>
        typeof pattern === 'string' ? text.includes(pattern) : pattern.test(text),
      )
    await until(() => seen() || !this.running, { timeoutMs }).catch(() => {})
    if (!seen()) throw this.failure(`did not print ${pattern}`)
  }

  /** Waits for the exit and returns stdout, or throws unless the exit code is 0. */
  async output(): Promise<string> {
    const { code, signal, stdout } = await this.exited
    if (code !== 0) throw this.failure(`ended with ${signal ?? code}`)
    return stdout
  }

  signal(signal: NodeJS.Signals): void {
    this.process.kill(signal)
  }

  /** Sends the signal and waits for the exit. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<Exit> {
    this.signal(signal)
    return this.exited
  }

  failure(what: string): Error {
    return new Error(`\`${this.#commandLine}\` ${what}\n${this.stdout.slice(-3000)}\n${this.stderr.slice(-3000)}`)
  }
}

/** Runs a command to its end and returns its stdout. */
export function run(command: string, args: readonly string[] = [], options: ChildOptions = {}): Promise<string> {
  return new Child(command, args, { input: '', ...options }).output()
}
