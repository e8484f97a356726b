import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { HeddleError, messageOf } from '@heddle/core/errors'
import {
  addressOf,
  checkHandler,
  type HandlerAddress,
  handlersDefinedAt,
  invalidHandler,
} from '../handler/define-handler.ts'
import type { AnyHandler } from '../handler/handler.ts'
import { allOf, mapRoutes, type Routes } from '../protocol/routes.ts'

/** A handler that is at hand, or where to import one from. */
export type HandlerSource = { readonly handler: AnyHandler } | HandlerAddress

export async function loadHandlers(sources: Routes<HandlerSource>): Promise<Routes<AnyHandler>> {
  const loaded = new Map<HandlerSource, AnyHandler>()
  for (const source of allOf(sources)) loaded.set(source, 'handler' in source ? source.handler : await load(source))
  return mapRoutes(sources, (source) => loaded.get(source)!)
}

export async function preload(modules: readonly string[]): Promise<void> {
  for (const module of modules) await importNamed(module, `The preloaded module ${module}`)
}

async function load({ url, ordinal, firstAtSite }: HandlerAddress): Promise<AnyHandler> {
  const path = fileURLToPath(url)
  if (!existsSync(path)) throw invalidHandler(`The handler file ${path} does not exist.`)
  const { default: exported } = await importNamed(url, `The handler file ${path}`)
  const defined = handlersDefinedAt(url)
  if (ordinal !== undefined) return sameSite(defined, { ordinal, firstAtSite }, path)
  const only = defined.length === 1 ? defined[0] : undefined
  // CommonJS that was compiled from `export default` has one more layer.
  const byDefault = (exported as { default?: unknown } | undefined)?.default ?? exported
  const handler = byDefault ?? only
  checkHandler(handler, `The default export of ${path}`)
  return handler
}

/** The ordinal alone will not do, since the main thread may have loaded the file more than once. */
function sameSite(defined: readonly AnyHandler[], wanted: Partial<HandlerAddress>, path: string): AnyHandler {
  const atSite = defined.filter((each) => addressOf(each)?.firstAtSite === wanted.firstAtSite)
  const handler = atSite.length === 1 ? atSite[0] : atSite.find((each) => addressOf(each)?.ordinal === wanted.ordinal)
  if (handler !== undefined) return handler
  throw invalidHandler(
    `A thread cannot tell which handler of ${path} is meant. Call defineHandler while that file loads, and load it once.`,
  )
}

async function importNamed(url: string, subject: string): Promise<{ default?: unknown }> {
  try {
    return await import(url)
  } catch (cause) {
    if (cause instanceof HeddleError) throw cause
    const [where] = /(?:file:\/\/)?\/[^\s()]+:\d+/.exec((cause as Error)?.stack ?? '') ?? []
    const place = where === undefined || where.startsWith('/modules/') ? '' : ` (at ${where})`
    throw invalidHandler(`${subject} failed to load: ${messageOf(cause)}${place}`, { cause })
  }
}
