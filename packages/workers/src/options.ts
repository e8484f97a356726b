import { clientOptionsShape } from '@heddle/core/config/client-options'
import { listenerSchema } from '@heddle/core/consumer/arguments'
import type { ConsumerRebalanceListener } from '@heddle/core/source/rebalance-listener'
import { TOPIC_NAME, TOPIC_NAME_RULE } from '@heddle/core/topic-partition'
import { MAX_TIMER_MS } from '@heddle/core/waits'
import { z } from 'zod'
import type { CommitPolicy } from './commit/commit-policy.ts'
import type { AnyHandler } from './handler/handler.ts'

/** A handler, or the URL or absolute path of a file whose default export is one. */
export type HandlerOption = AnyHandler | URL | string

const ms = z.number().min(0).max(MAX_TIMER_MS)
const count = z.int().positive()
const unlimited = z.literal(Number.POSITIVE_INFINITY)
const topicName = z.string().regex(TOPIC_NAME, `expected a name of ${TOPIC_NAME_RULE}`)

// Its shape is checked later, where the message can say more.
const handlerOption = z.custom<HandlerOption>(
  (value) => typeof value === 'string' || (typeof value === 'object' && value !== null),
  'expected a handler, or the URL of its file',
)

const concurrency = z.union([count, unlimited])
const maxRecordsPerSecond = z.union([z.number().positive(), unlimited])

const batchShape = {
  maxRecords: count.describe('The most records in a batch.'),
  maxBytes: count.describe('The most bytes of keys, values and headers in a batch, unless one record alone is larger.'),
  maxWaitMs: ms.describe('How long a batch that is not full waits for more, from its first record.'),
}

/** The options page is generated from this. */
export const processorOptions = z.strictObject({
  ...clientOptionsShape,
  topics: z
    .union([z.array(topicName).min(1).readonly(), z.instanceof(RegExp), z.record(topicName, handlerOption)])
    .describe('A list, a pattern for whole names, or a map from topic to handler.'),
  handler: handlerOption
    .optional()
    .describe("From `defineHandler`; a handler file's URL; or a plain object, which runs on the main thread."),
  handlerConfig: z.unknown().optional().describe("Cloned to each thread's `setup`, as `config`."),
  threads: z
    .int()
    .min(0)
    .max(256)
    .optional()
    .describe('Worker threads. By default the cores that the process may use, at most 4. 0 runs handlers inline.'),
  ordering: z
    .enum(['partition', 'key', 'none'])
    .default('partition')
    .describe("What runs in order: a partition's records, a key's, or none."),
  concurrency: concurrency
    .optional()
    .describe(
      'The most handler calls in flight, over all threads. By default one per partition, or 256 in the other orderings.',
    ),
  maxRecordsPerSecond: maxRecordsPerSecond
    .optional()
    .describe('A limit on attempts per second, over all threads. None by default.'),
  batch: z
    .strictObject({
      maxRecords: batchShape.maxRecords.default(500),
      maxBytes: batchShape.maxBytes.default(2 ** 20),
      maxWaitMs: batchShape.maxWaitMs.default(10),
    })
    .prefault({})
    .describe('Limits for `handleBatch`.'),
  delivery: z
    .enum(['at-least-once', 'at-most-once', 'exactly-once'])
    .default('at-least-once')
    .describe('The delivery guarantee.'),
  atMostOnceWindow: count
    .default(1000)
    .describe(
      "Under at-most-once, how many of a partition's unfinished records are committed: the most that a crash loses.",
    ),
  commit: z
    .custom<CommitPolicy>(
      (value) => typeof (value as CommitPolicy | null)?.shouldCommit === 'function',
      'expected a commit policy, such as commitEvery({ ms: 1000 })',
    )
    .optional()
    .describe('When to commit. By default every second, or every 100 ms under exactly-once.'),
  retry: z
    .strictObject({
      maxAttempts: z
        .union([count, unlimited])
        .default(5)
        .describe('Attempts before a record is dead-lettered, or counts as blocked.'),
      initialDelayMs: ms
        .default(100)
        .describe('The delay after the first failure. It doubles with each, less up to 25% of jitter.'),
      maxDelayMs: ms.default(30_000).describe('The longest delay.'),
    })
    .prefault({})
    .describe('Retries, which happen in place and keep the order.'),
  deadLetter: z
    .strictObject({ topic: topicName.describe('An existing topic on the cluster that is read.') })
    .optional()
    .describe('Where records go that cannot be handled. Without it, such a record blocks its lane.'),
  output: z
    .strictObject({
      brokers: clientOptionsShape.brokers,
      tls: clientOptionsShape.tls,
      sasl: clientOptionsShape.sasl,
      kafka: clientOptionsShape.kafka,
    })
    .optional()
    .describe('Another cluster for what handlers emit. It inherits no setting. Not under exactly-once.'),
  timeoutMs: z
    .union([ms.positive(), unlimited])
    .default(300_000)
    .describe(
      'The longest that one attempt may run. Then its signal aborts, and if that is ignored its thread is replaced.',
    ),
  drainTimeoutMs: ms
    .max(MAX_TIMER_MS / 2)
    .default(25_000)
    .describe(
      'How long a hand-over or a stop waits for running handlers, up to 60% of `max.poll.interval.ms`. The last commit gets 4 s more.',
    ),
  setupTimeoutMs: ms
    .positive()
    .default(25_000)
    .describe('How long a thread may take to load its handlers and run `setup`.'),
  rebalance: z
    .custom<ConsumerRebalanceListener>(
      (value) => typeof value === 'object' && value !== null,
      'expected a listener object',
    )
    .check((context) => {
      // Checked but not parsed, since an instance of a class must keep its identity.
      for (const { message, path } of listenerSchema(context.value).safeParse(context.value).error?.issues ?? []) {
        context.issues.push({ code: 'custom', message, path, input: context.value })
      }
    })
    .optional()
    .describe('A `ConsumerRebalanceListener`, called on the main thread.'),
  preload: z
    .array(z.union([z.string().min(1), z.instanceof(URL)]))
    .readonly()
    .default([])
    .describe('Modules that each thread imports first, such as a telemetry SDK: URLs, paths or package names.'),
  resourceLimits: z
    .strictObject({
      maxOldGenerationSizeMb: count.optional().describe("A thread's main heap."),
      maxYoungGenerationSizeMb: count
        .optional()
        .describe(
          "A thread's heap for new objects: 24 if the main heap is limited. Else one for each ten of the thread's share of the `concurrency` at start, from 24 in partition order, or 48, up to 192. With 3 GiB of memory or less, V8 chooses.",
        ),
      stackSizeMb: count.optional().describe("A thread's stack."),
    })
    .optional()
    .describe("Node's limits for each thread. A thread that passes one is replaced."),
})

export const tuningOptions = z.strictObject({
  concurrency: concurrency.optional(),
  maxRecordsPerSecond: maxRecordsPerSecond.optional(),
  batch: z.strictObject(batchShape).partial().optional(),
})

export type ProcessorOptions = z.input<typeof processorOptions>
export type ParsedOptions = z.output<typeof processorOptions>
export type TuningOptions = z.input<typeof tuningOptions>
