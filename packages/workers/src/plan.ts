import { randomInt } from 'node:crypto'
import { statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { availableParallelism } from 'node:os'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type ClientConfig, resolveClientConfig } from '@heddle/core/config/client-options'
import { invalidOption, parseOptions } from '@heddle/core/config/parse-options'
import { messageOf } from '@heddle/core/errors'
import { type Subscription, subscribesTo } from '@heddle/core/group/subscription'
import { addressOf, checkHandler, type HandlerAddress, toFileUrl } from './handler/define-handler.ts'
import { type HandlerOption, type ParsedOptions, type ProcessorOptions, processorOptions } from './options.ts'
import { allOf, mapRoutes, type Routes } from './protocol/routes.ts'
import type { Tuning, WorkerSettings } from './protocol/settings.ts'
import type { HandlerSource } from './thread/load-handler.ts'

const MAX_DEFAULT_THREADS = 4
const DEFAULT_CONCURRENCY = 256
const CONSUMER_ONLY = ['max.poll.records', 'enable.auto.commit', 'auto.commit.interval.ms']

export type Placement =
  | { readonly inline: true; readonly handlers: Routes<HandlerSource> }
  | { readonly inline: false; readonly handlers: Routes<HandlerAddress> }

/** The options, checked against each other and with every default filled in. */
export interface Plan {
  readonly options: ParsedOptions
  readonly config: ClientConfig
  /** The cluster that `emit` writes to; `config` itself unless `output` names another. */
  readonly outputConfig: ClientConfig
  readonly topics: Subscription
  readonly placement: Placement
  readonly settings: WorkerSettings
  readonly tuning: Tuning
  readonly preload: readonly string[]
}

export function planOf(input: ProcessorOptions): Plan {
  const options = parseOptions(processorOptions, input)
  const config = resolveClientConfig(options)
  const { groupId, log, kafka } = config
  if (groupId === undefined) throw invalidOption('No group is given. Set `groupId` or group.id.')
  if (options.output !== undefined && options.delivery === 'exactly-once') {
    throw invalidOption('`output` cannot be used with exactly-once delivery: a transaction stays within one cluster.')
  }
  if (options.delivery === 'exactly-once' && kafka['isolation.level'] !== 'read_committed') {
    throw invalidOption('Exactly-once delivery needs isolation.level=read_committed.')
  }
  const ignored = CONSUMER_ONLY.filter((name) => config.givenProperties.has(name))
  if (ignored.length > 0) log.warn({ properties: ignored }, `Ignoring ${ignored.join(', ')}: only Consumer polls`)
  const { topics, routes } = routesOf(options)
  const placement = place(routes, options)
  const { maxBufferedBytes, maxInflatedBatchBytes, ordering } = options
  const outputConfig = outputConfigOf(options, config)
  const settings: WorkerSettings = {
    groupId,
    threads: placement.inline ? 1 : (options.threads ?? Math.min(availableParallelism(), MAX_DEFAULT_THREADS)),
    ordering,
    delivery: options.delivery,
    retry: options.retry,
    deadLetterTopic: options.deadLetter?.topic,
    deadLetterCodec: kafka['compression.type'],
    timeoutMs: options.timeoutMs,
    maxBufferedBytes,
    read: { checkCrcs: kafka['check.crcs'], maxInflatedBatchBytes },
    output: { codec: outputConfig.kafka['compression.type'], maxRecordBytes: outputConfig.kafka['max.request.size'] },
    hashSeed: randomInt(2 ** 31),
  }
  const tuning: Tuning = {
    concurrency: options.concurrency ?? (ordering === 'partition' ? Infinity : DEFAULT_CONCURRENCY),
    maxRecordsPerSecond: options.maxRecordsPerSecond ?? Infinity,
    batch: options.batch,
  }
  return { options, config, outputConfig, topics, placement, settings, tuning, preload: options.preload.map(moduleUrl) }
}

function outputConfigOf(
  { output, logger, maxBufferedBytes, maxInflatedBatchBytes }: ParsedOptions,
  home: ClientConfig,
): ClientConfig {
  if (output === undefined) return home
  try {
    return { ...resolveClientConfig({ ...output, logger, maxBufferedBytes, maxInflatedBatchBytes }), log: home.log }
  } catch (cause) {
    // The same message about the cluster that is read would send the user to the wrong options.
    throw invalidOption(`In \`output\`: ${messageOf(cause)}`, { cause })
  }
}

function routesOf({ topics, handler, deadLetter }: ParsedOptions): {
  topics: Subscription
  routes: Routes<HandlerOption>
} {
  const listed = Array.isArray(topics) || topics instanceof RegExp
  if (listed && handler === undefined)
    throw invalidOption('No handler is given. Set `handler`, or map `topics` to handlers.')
  if (!listed && handler !== undefined)
    throw invalidOption('`topics` names a handler for each topic, so leave `handler` out.')
  const names = listed ? (topics as Subscription) : Object.keys(topics)
  if (!(names instanceof RegExp) && names.length === 0) throw invalidOption('`topics` is empty.')
  if (deadLetter !== undefined && subscribesTo(names, deadLetter.topic)) {
    throw invalidOption(
      `The dead-letter topic, ${deadLetter.topic}, is among \`topics\`, so a bad record would go round for ever.`,
    )
  }
  return {
    topics: names,
    routes: handler === undefined ? { byTopic: new Map(Object.entries(topics)) } : { all: handler },
  }
}

function place(routes: Routes<HandlerOption>, { threads, handlerConfig }: ParsedOptions): Placement {
  const addresses = mapRoutes(routes, addressOfOption)
  const plain = allOf(addresses).filter((address) => address === undefined).length
  if (threads === 0 || (threads === undefined && plain === allOf(addresses).length)) {
    const handlers = mapRoutes(routes, (option) => (isFile(option) ? addressOfOption(option)! : { handler: option }))
    return { inline: true, handlers }
  }
  if (plain > 0) {
    throw invalidOption(
      'A plain object cannot run on a thread. Wrap it in defineHandler(import.meta.url, …), or set `threads: 0`.',
    )
  }
  try {
    structuredClone(handlerConfig)
  } catch {
    // The engine's message would print the value, which may hold a secret.
    throw invalidOption(
      `\`handlerConfig${uncloneablePath(handlerConfig)}\` cannot be cloned to a thread. Pass plain data, and make functions and clients in \`setup\`.`,
    )
  }
  return { inline: false, handlers: addresses as Routes<HandlerAddress> }
}

function isFile(option: HandlerOption): option is string | URL {
  return typeof option === 'string' || option instanceof URL
}

function addressOfOption(option: HandlerOption): HandlerAddress | undefined {
  if (!isFile(option)) {
    checkHandler(option, 'A handler')
    return addressOf(option)
  }
  const url = toFileUrl(option)
  if (url === undefined)
    throw invalidOption("A handler file is given as new URL('./file.js', import.meta.url), or as an absolute path.")
  return { url }
}

function uncloneablePath(value: unknown, seen = new Set<unknown>()): string {
  if (typeof value !== 'object' || value === null || seen.has(value)) return ''
  for (const [name, field] of Object.entries(value)) {
    try {
      structuredClone(field)
    } catch {
      if (!seen.has(field)) return `.${name}${uncloneablePath(field, seen.add(value))}`
    }
  }
  return ''
}

/** Paths and package names count from the working directory. A file there needs no `./`. */
export function moduleUrl(module: string | URL): string {
  try {
    const url = toFileUrl(module)
    if (url !== undefined) return url
    const name = String(module)
    const isLocal = statSync(name, { throwIfNoEntry: false })?.isFile()
    return pathToFileURL(createRequire(resolve('index.js')).resolve(isLocal ? resolve(name) : name)).href
  } catch (cause) {
    throw invalidOption(`The module ${module} in \`preload\` was not found: ${messageOf(cause).split('\n')[0]}`, {
      cause,
    })
  }
}
