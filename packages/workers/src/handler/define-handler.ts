import { isAbsolute } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { isAsyncFunction, isGeneratorFunction } from 'node:util/types'
import { HeddleError } from '@heddle/core/errors'
import { isDeserializer } from '@heddle/core/records/deserializers'
import type { AnyHandler, Handler } from './handler.ts'

/** How a thread finds a handler: its file, and which of the file's handlers it is. */
export interface HandlerAddress {
  readonly url: string
  readonly ordinal?: number
  /** The lines of the file that led to its definition. Comparable only within a thread, as loaders may move lines. */
  readonly site?: string
  /** The ordinal of the first handler from that site. It stays the same when the file is loaded again. */
  readonly firstAtSite?: number
}

// Registered symbols, because the handler and the thread may load different copies of the package.
const addressKey = Symbol.for('heddle.handler.address')
const registryKey = Symbol.for('heddle.handlers')

const globals = globalThis as { [registryKey]?: Map<string, AnyHandler[]> }

/** The handlers that the file at `url` has defined in this thread, in order. */
export function handlersDefinedAt(url: string): AnyHandler[] {
  globals[registryKey] ??= new Map()
  return globals[registryKey].getOrInsert(url, [])
}

/**
 * Defines a handler that threads can load. Call it while the file loads. `file` is `import.meta.url`, or `__filename`
 * in CommonJS.
 */
export function defineHandler<Key = Buffer | null, Value = Buffer | null, Resources = undefined, Config = unknown>(
  file: string | URL,
  handler: Handler<Key, Value, Resources, Config>,
): Handler<Key, Value, Resources, Config> {
  const url = toFileUrl(file)
  if (url === undefined) {
    throw invalidHandler('The first argument of defineHandler must be import.meta.url, or __filename in CommonJS.')
  }
  checkHandler(handler, `The handler in ${url}`)
  const defined = handlersDefinedAt(url)
  const site = siteIn(url)
  const earlier = site === '' ? -1 : defined.findIndex((each) => addressOf(each)?.site === site)
  const ordinal = defined.push(handler) - 1
  const address: HandlerAddress = { url, ordinal, site, firstAtSite: earlier < 0 ? ordinal : earlier }
  return Object.defineProperty(handler, addressKey, { value: address, configurable: true })
}

function siteIn(url: string): string {
  const path = fileURLToPath(url)
  const frames = String(new Error().stack).split('\n')
  return frames.filter((frame) => frame.includes(url) || frame.includes(path)).join()
}

export function addressOf(handler: AnyHandler): HandlerAddress | undefined {
  return (handler as { [addressKey]?: HandlerAddress })[addressKey]
}

export function toFileUrl(file: unknown): string | undefined {
  if (typeof file === 'string' && isAbsolute(file)) return pathToFileURL(file).href
  const url = typeof file === 'string' || file instanceof URL ? URL.parse(String(file)) : null
  return url?.protocol === 'file:' ? url.href : undefined
}

const hooks = ['setup', 'handle', 'handleBatch', 'orderBy', 'onError', 'onRevoked'] as const
const parts = ['key', 'value'] as const

export function checkHandler(candidate: unknown, subject: string): asserts candidate is AnyHandler {
  const handler = Object(candidate) as Record<string, unknown>
  if ((handler.handle === undefined) === (handler.handleBatch === undefined)) {
    throw invalidHandler(`${subject} must be an object with either handle or handleBatch.`)
  }
  for (const hook of hooks) {
    if (handler[hook] !== undefined && typeof handler[hook] !== 'function') {
      throw invalidHandler(`${subject} has a ${hook} that is not a function.`)
    }
    // It would return at once, and its records would be committed unhandled.
    if (isGeneratorFunction(handler[hook])) {
      throw invalidHandler(`${subject} has a ${hook} that is a generator, whose code would never run.`)
    }
  }
  if (isAsyncFunction(handler.orderBy)) {
    throw invalidHandler(`${subject} has an orderBy that is async. It must return the key itself.`)
  }
  for (const part of parts) {
    if (handler[part] !== undefined && !isDeserializer(handler[part])) {
      throw invalidHandler(`${subject} has a ${part} that is not a deserializer, such as json() or string().`)
    }
  }
  // An instance of a class has fields of its own; in a literal, an unknown name is a misspelt hook.
  if (Object.getPrototypeOf(handler) !== Object.prototype) return
  const known: readonly string[] = [...parts, ...hooks]
  const unknown = Object.keys(handler).find((name) => !known.includes(name))
  if (unknown !== undefined) {
    throw invalidHandler(`${subject} has an unknown field, ${unknown}. The known ones are ${known.join(', ')}.`)
  }
}

export function invalidHandler(message: string, options?: ErrorOptions): HeddleError {
  return new HeddleError('HEDDLE_INVALID_HANDLER', message, options)
}
