import { parse as parseDuration } from 'tinyduration'
import { z } from 'zod'
import type { Assignor } from '../group/assignors/assignor.ts'
import { builtInAssignors } from '../group/assignors/built-in.ts'
import { suggest } from './parse-options.ts'
import { choice, flag, integer, optionalText, splitList, text } from './property-types.ts'

/** Where a partition starts when its group has no offset for it. */
export type OffsetReset = 'earliest' | 'latest' | 'none' | { readonly durationMs: number }

const resetNames = new Map<string, OffsetReset>([
  ['earliest', 'earliest'],
  ['latest', 'latest'],
  ['none', 'none'],
  // librdkafka's spellings.
  ['smallest', 'earliest'],
  ['beginning', 'earliest'],
  ['largest', 'latest'],
  ['end', 'latest'],
  ['error', 'none'],
])

function readOffsetReset(given: string): OffsetReset | undefined {
  const prefix = 'by_duration:'
  if (!given.startsWith(prefix)) return resetNames.get(given.toLowerCase())
  try {
    const duration = parseDuration(given.slice(prefix.length).toUpperCase())
    const { years, months, negative, weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0 } = duration
    const durationMs = Math.round(((((weeks * 7 + days) * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000)
    return years || months || negative || durationMs < 0 ? undefined : { durationMs }
  } catch {
    return undefined
  }
}

const offsetReset = text().transform((given, context): OffsetReset => {
  const reset = readOffsetReset(given)
  if (reset !== undefined) return reset
  context.addIssue('expected earliest, latest, none, or by_duration: with days to seconds, such as by_duration:PT1H')
  return z.NEVER
})

const assignor = z.custom<string | Assignor>().transform((given, context) => {
  if (typeof given !== 'string') {
    if (typeof given?.name === 'string' && typeof given.assign === 'function') return given
    context.addIssue('expected the name of an assignor, or an object with `name` and `assign`')
    return z.NEVER
  }
  const name = builtInAssignors.get(given)?.name
  if (name !== undefined) return name
  const suggestion = suggest(given, [...builtInAssignors.keys()])
  const hint = suggestion
    ? `Did you mean '${suggestion}'?`
    : `Choose from ${[...new Set(builtInAssignors.values())].map(({ name }) => name).join(', ')}.`
  context.addIssue(`there is no assignor '${given}'. ${hint}`)
  return z.NEVER
})

const assignmentStrategy = z
  .custom<string | Assignor | readonly (string | Assignor)[]>()
  .transform((given) => (typeof given === 'string' ? splitList(given) : [given].flat()))
  .pipe(z.array(assignor).min(1, 'expected at least one assignor'))
  .transform((assignors) => [...new Set(assignors)])

const mebibyte = 1024 * 1024

/** The Kafka properties that Heddle honours, apart from those for security. The options page is generated from it. */
export const kafkaPropertiesShape = {
  'bootstrap.servers': z
    .union([z.string().transform(splitList), z.array(z.string()).readonly()])
    .optional()
    .describe('The same as `brokers`, separated by commas.'),
  'group.id': optionalText().optional().describe('The same as `groupId`.'),
  'client.id': text().default('heddle').describe("The client's name in the broker's logs and quotas."),
  'client.rack': optionalText().optional().describe('Lets the broker name a replica in this rack to fetch from.'),

  'group.protocol': choice(['classic', 'consumer'])
    .default('classic')
    .describe('`classic`, or `consumer` for KIP-848, in which the broker assigns partitions and sets the timing.'),
  'group.remote.assignor': optionalText()
    .optional()
    .describe("The broker's assignor, under `group.protocol=consumer`."),
  'group.instance.id': optionalText()
    .optional()
    .describe('Makes the member static: a restart within the session timeout causes no rebalance.'),
  'partition.assignment.strategy': assignmentStrategy
    .default(['cooperative-sticky', 'range', 'roundrobin', 'RoundRobinAssigner'])
    .describe('Assignors in order of preference: short names, Java class names or `Assignor` objects.'),
  'session.timeout.ms': integer(1).default(45_000).describe('How long the group waits for a silent member.'),
  'heartbeat.interval.ms': integer(1)
    .default(3000)
    .describe('The time between heartbeats. Unless set, at most a third of the session timeout.'),
  'max.poll.interval.ms': integer(1)
    .default(300_000)
    .describe('How long a rebalance waits for this member. A `Consumer` that does not poll for this long leaves.'),

  'max.poll.records': integer(1).default(500).describe('The most records that one `poll` returns. `Consumer` only.'),
  'enable.auto.commit': flag().default(true).describe('Commits what earlier polls returned. `Consumer` only.'),
  'auto.commit.interval.ms': integer(0).default(5000).describe('The time between automatic commits. `Consumer` only.'),
  'auto.offset.reset': offsetReset
    .default('earliest')
    .describe('Where to start with no committed offset: `earliest`, `latest`, `none` or `by_duration:PT1H`.'),
  'isolation.level': choice(['read_committed', 'read_uncommitted'])
    .default('read_committed')
    .describe('`read_committed` hides open and aborted transactions; `read_uncommitted` shows them.'),

  'fetch.min.bytes': integer(0).default(1).describe('The broker holds a fetch until it has this many bytes.'),
  'fetch.max.wait.ms': integer(0).default(500).describe('The longest that the broker holds a fetch.'),
  'fetch.max.bytes': integer(1)
    .default(50 * mebibyte)
    .describe('The most bytes in one fetch. A larger batch still arrives.'),
  'max.partition.fetch.bytes': integer(1)
    .default(mebibyte)
    .describe('The most bytes for one partition in one fetch. A larger batch still arrives.'),
  'check.crcs': flag().default(true).describe("Verifies each batch's checksum."),

  'metadata.max.age.ms': integer(1)
    .default(300_000)
    .describe('How often to look for new topics, partitions and leaders when nothing fails.'),
  'metadata.recovery.strategy': choice(['rebootstrap', 'none'])
    .default('rebootstrap')
    .describe('`rebootstrap` returns to the bootstrap list when no known broker answers; `none` does not.'),
  'allow.auto.create.topics': flag().default(false).describe('Lets a broker that allows it create a missing topic.'),
  'exclude.internal.topics': flag().default(true).describe("Keeps Kafka's own topics out of a pattern's matches."),
  'request.timeout.ms': integer(1)
    .default(30_000)
    .describe('How long a broker may stay silent before its reply is given up.'),
  'default.api.timeout.ms': integer(1).default(60_000).describe('How long a call such as a commit keeps retrying.'),
  'socket.connection.setup.timeout.ms': integer(1).default(5000).describe('How long to wait for a connection.'),
  'connections.max.idle.ms': integer(-1)
    .default(540_000)
    .describe('Closes a connection idle for this long; -1 never does.'),
  'retry.backoff.ms': integer(0).default(100).describe('The first wait before a failed request is sent again.'),
  'retry.backoff.max.ms': integer(0).default(1000).describe('The longest such wait.'),
  'reconnect.backoff.ms': integer(0).default(50).describe('The first wait before connecting to a broker again.'),
  'reconnect.backoff.max.ms': integer(0).default(1000).describe('The longest such wait.'),

  'compression.type': choice(['none', 'gzip', 'snappy', 'lz4', 'zstd'])
    .default('lz4')
    .describe('The codec of outputs and dead letters: `none`, `gzip`, `snappy`, `lz4` or `zstd`.'),
  'max.request.size': integer(1)
    .default(mebibyte)
    .describe('The largest output, in bytes. A dead letter is bounded only by its topic.'),
  'delivery.timeout.ms': integer(1)
    .default(120_000)
    .describe('How long a write keeps retrying. The processor has no limit unless this is set.'),
  'transaction.timeout.ms': integer(1)
    .default(30_000)
    .describe(
      "The broker aborts a transaction open for longer. Keep it well above the time that a broker's failover takes.",
    ),
  'transactional.id': optionalText()
    .optional()
    .describe('Under exactly-once, the id of this process, which no other may share. Generated unless set.'),
}

/** Every property, typed and with its default. */
export type KafkaConfig = Readonly<z.output<z.ZodObject<typeof kafkaPropertiesShape>>>
