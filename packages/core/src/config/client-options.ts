import type { ConnectionOptions } from '@platformatic/kafka'
import { z } from 'zod'
import type { Logger } from '../logger.ts'
import { adaptLogger } from './adapt-logger.ts'
import { type BrokerAddress, parseBrokerAddress } from './broker-address.ts'
import { createLogger } from './default-logger.ts'
import type { KafkaConfig } from './kafka-properties.ts'
import { invalidOption } from './parse-options.ts'
import { splitList } from './property-types.ts'
import { canonicalName, type KafkaProperties, readProperties } from './read-properties.ts'
import { resolveSecurity } from './security/resolve-security.ts'
import { saslOption } from './security/sasl.ts'
import { tlsOption } from './security/tls.ts'

export type { KafkaConfig, OffsetReset } from './kafka-properties.ts'
export { parseOptions } from './parse-options.ts'
export type { KafkaProperties } from './read-properties.ts'

const mebibyte = 1024 * 1024

function isLogger(value: unknown): boolean {
  const methods = ['debug', 'info', 'warn', 'error'] as const
  return methods.every((method) => typeof (value as Logger | null)?.[method] === 'function')
}

/** The options that `Consumer` and the processor share. The options page is generated from it. */
export const clientOptionsShape = {
  brokers: z
    .array(z.string())
    .readonly()
    .optional()
    .describe('Where to find the cluster, as `host:port`. Required, unless `bootstrap.servers` is set.'),
  groupId: z.string().trim().min(1).optional().describe('The consumer group. The same as `group.id`.'),
  startFrom: z
    .union([z.enum(['earliest', 'latest']), z.date()])
    .optional()
    .describe(
      'Where to start on a partition for which the group has no offset. Unless set, `auto.offset.reset` decides.',
    ),
  tls: tlsOption.optional().describe("`true` for TLS with Node's trusted authorities, or an object of TLS settings."),
  sasl: saslOption.optional().describe('The credentials for SASL.'),
  kafka: z
    .custom<KafkaProperties>((value) => z.core.util.isPlainObject(value), 'expected an object of Kafka properties')
    .optional()
    .describe("Properties under Kafka's own names."),
  logger: z
    .custom<Logger>(isLogger, 'expected an object with debug, info, warn and error methods')
    .optional()
    .describe(
      'A pino, bunyan or winston logger, or any shaped like pino. The default writes to stderr at the level in `HEDDLE_LOG_LEVEL`.',
    ),
  waitForTopics: z
    .boolean()
    .optional()
    .describe('Waits for a missing topic instead of failing. On for `Consumer` and off for the processor, unless set.'),
  maxBufferedBytes: z
    .int()
    .positive()
    .default(64 * mebibyte)
    .describe('The budget for records that are fetched and not yet finished, shared by all partitions.'),
  maxInflatedBatchBytes: z
    .int()
    .positive()
    .default(256 * mebibyte)
    .describe('A batch that inflates past this halts its partition.'),
}

type ClientOptionsSchema = z.ZodObject<typeof clientOptionsShape>
export type ClientOptions = z.input<ClientOptionsSchema>
export type ParsedClientOptions = z.output<ClientOptionsSchema>

export interface ClientConfig {
  readonly brokers: readonly BrokerAddress[]
  readonly groupId: string | undefined
  /** Undefined unless given; `auto.offset.reset` then decides. */
  readonly startFrom: 'earliest' | 'latest' | Date | undefined
  /** Holds secrets: never log it. */
  readonly connection: Pick<ConnectionOptions, 'tls' | 'sasl'>
  readonly kafka: KafkaConfig
  /** The names of the properties that the user set, as opposed to defaults. */
  readonly givenProperties: ReadonlySet<string>
  readonly log: Logger
  readonly waitForTopics: boolean
  readonly maxBufferedBytes: number
  readonly maxInflatedBatchBytes: number
}

/** Joins options and Kafka properties into one checked configuration. Reads the key files that the properties name. */
export function resolveClientConfig(options: ParsedClientOptions): ClientConfig {
  const { kafka, security, given, ignored } = readProperties(options.kafka ?? {})
  const connection = resolveSecurity(options, security, ignored)
  const log = options.logger === undefined ? createLogger() : adaptLogger(options.logger)

  const parse = (list: readonly string[] | undefined): BrokerAddress[] | undefined =>
    list?.flatMap(splitList).map((address) => parseBrokerAddress(address, connection.tls !== undefined))
  const brokers = agreed('brokers', parse(options.brokers), 'bootstrap.servers', parse(kafka['bootstrap.servers']))
  if (!brokers?.length) throw invalidOption('No broker is given. Set `brokers` or bootstrap.servers.')
  const groupId = agreed('groupId', options.groupId, 'group.id', kafka['group.id'])

  if (options.startFrom !== undefined && given.has('auto.offset.reset') && kafka['auto.offset.reset'] !== 'none') {
    if (options.startFrom !== kafka['auto.offset.reset']) ignored.set('auto.offset.reset', '`startFrom` overrides it')
  }
  for (const [reason, entries] of Map.groupBy(ignored, ([, why]) => why)) {
    const properties = entries.map(([name]) => name)
    log.warn({ properties }, `Ignoring ${properties.join(', ')}: ${reason}`)
  }
  // Not refused, since a password may look like one.
  const unexpanded = Object.entries(options.kafka ?? {})
    .filter(([name, value]) => given.has(canonicalName(name)) && typeof value === 'string' && /\$\{.+\}/.test(value))
    .map(([name]) => name)
  if (unexpanded.length > 0) {
    const message = `The \${…} placeholder in ${unexpanded.join(', ')} is not expanded, and is used as it is`
    log.warn({ properties: unexpanded }, message)
  }

  return {
    brokers,
    groupId,
    startFrom: options.startFrom,
    connection,
    kafka,
    givenProperties: given,
    log,
    waitForTopics: options.waitForTopics ?? false,
    maxBufferedBytes: options.maxBufferedBytes,
    maxInflatedBatchBytes: options.maxInflatedBatchBytes,
  }
}

/** A setting that has two names may be given under both only with one value. The order of a list does not count. */
function agreed<Value>(
  option: string,
  first: Value | undefined,
  property: string,
  second: Value | undefined,
): Value | undefined {
  const key = (value: Value): string =>
    [value]
      .flat()
      .map((item) => JSON.stringify(item))
      .sort()
      .join()
  if (first !== undefined && second !== undefined && key(first) !== key(second)) {
    throw invalidOption(`The option \`${option}\` and the property ${property} disagree. Set only one of them.`)
  }
  return first ?? second
}
