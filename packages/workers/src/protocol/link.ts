import { type MessagePort, receiveMessageOnPort } from 'node:worker_threads'
import { type ErrorReport, reportError, reviveError } from './error-report.ts'

type Methods<Api> = { [Name in keyof Api]: (...args: never[]) => unknown }

/** Calls the methods of an object on the other side. Calls start in the order in which they were made. */
export interface Link<Api extends Methods<Api>> {
  tell<Name extends keyof Api>(method: Name, ...args: Parameters<Api[Name]>): void
  ask<Name extends keyof Api>(method: Name, ...args: Parameters<Api[Name]>): Promise<Awaited<ReturnType<Api[Name]>>>
}

type Message =
  | { kind: 'tell'; method: PropertyKey; args: unknown[] }
  | { kind: 'ask'; id: number; method: PropertyKey; args: unknown[] }
  | { kind: 'answer'; id: number; result: unknown }
  | { kind: 'refusal'; id: number; error: ErrorReport }

const transfers = new WeakMap<object, ArrayBuffer[]>()

/** Marks a first argument or a result, so that the buffers behind `views` move across instead of being copied. */
export function moving<T extends object>(value: T, views: readonly { bytes: Uint8Array }[]): T {
  transfers.set(value, [...new Set(views.map(({ bytes }) => bytes.buffer as ArrayBuffer))])
  return value
}

function invoke(target: object, method: PropertyKey, args: unknown[]): unknown {
  return Reflect.apply(Reflect.get(target, method), target, args)
}

/** A link within one thread. Calls are deferred as they are across threads, so neither side is re-entered. */
export function directLink<Api extends Methods<Api>>(target: () => Api): Link<Api> {
  const defer = (method: PropertyKey, args: unknown[]): Promise<never> =>
    Promise.resolve().then(() => invoke(target(), method, args) as never)
  return { tell: (method, ...args) => void defer(method, args), ask: (method, ...args) => defer(method, args) }
}

export class PortLink<Api extends Methods<Api>> implements Link<Api> {
  readonly #port: MessagePort
  readonly #local: () => object
  readonly #asked = new Map<number, PromiseWithResolvers<unknown>>()
  #nextId = 0
  #closedBy: Error | undefined

  constructor(port: MessagePort, local: () => object) {
    this.#port = port
    this.#local = local
    port.on('message', (message: Message) => this.#receive(message))
  }

  tell<Name extends keyof Api>(method: Name, ...args: Parameters<Api[Name]>): void {
    this.#post({ kind: 'tell', method, args }, args[0])
  }

  ask<Name extends keyof Api>(method: Name, ...args: Parameters<Api[Name]>): Promise<Awaited<ReturnType<Api[Name]>>> {
    if (this.#closedBy !== undefined) return Promise.reject(this.#closedBy)
    const id = this.#nextId++
    const answer = Promise.withResolvers<unknown>()
    this.#post({ kind: 'ask', id, method, args }, args[0])
    this.#asked.set(id, answer)
    return answer.promise as Promise<never>
  }

  /** Takes in what the other side sent before it ended, then fails what is still unanswered. */
  close(reason: Error): void {
    for (let last = receiveMessageOnPort(this.#port); last; last = receiveMessageOnPort(this.#port)) {
      this.#receive(last.message)
    }
    this.#closedBy = reason
    this.#port.close()
    for (const answer of this.#asked.values()) answer.reject(reason)
    this.#asked.clear()
  }

  #post(message: Message, payload?: unknown): void {
    if (this.#closedBy === undefined) this.#port.postMessage(message, transfers.get(payload as object) ?? [])
  }

  #receive(message: Message): void {
    if (message.kind === 'tell') invoke(this.#local(), message.method, message.args)
    else if (message.kind === 'ask') void this.#answer(message.id, message.method, message.args)
    else {
      const answer = this.#asked.get(message.id)
      this.#asked.delete(message.id)
      if (message.kind === 'answer') answer?.resolve(message.result)
      else answer?.reject(reviveError(message.error))
    }
  }

  async #answer(id: number, method: PropertyKey, args: unknown[]): Promise<void> {
    try {
      const result = await invoke(this.#local(), method, args)
      this.#post({ kind: 'answer', id, result }, result)
    } catch (error) {
      this.#post({ kind: 'refusal', id, error: reportError(error) })
    }
  }
}
