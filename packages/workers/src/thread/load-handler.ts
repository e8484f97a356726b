import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { HeddleError, messageOf } from '@heddle/core/errors'
import { checkHandler, type HandlerAddress, handlersDefinedAt, invalidHandler } from '../handler/define-handler.ts'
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

async function load({ url, ordinal }: HandlerAddress): Promise<AnyHandler> {
  const path = fileURLToPath(url)
  if (!existsSync(path)) throw invalidHandler(`The handler file ${path} does not exist.`)
  const { default: exported } = await importNamed(url, `The handler file ${path}`)
  const defined = handlersDefinedAt(url)
  const only = defined.length === 1 ? defined[0] : undefined
  // CommonJS that was compiled from `export default` has one more layer.
  const byDefault = (exported as { default?: unknown } | undefined)?.default ?? exported
  const handler = ordinal === undefined ? (byDefault ?? only) : (only ?? defined[ordinal] ?? byDefault)
  checkHandler(handler, `The default export of ${path}`)
  return handler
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
