// Handlers that do what each record's value says, and report every step to the test.

import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { threadId } from 'node:worker_threads'
import { defineHandler, json, NonRetryableError, RetryAfterError, string } from 'heddle/handler'
import { block } from '../../src/stalls.ts'

const errors = {
  plain: () => new Error('scripted failure'),
  undefined: () => undefined,
  final: () => new NonRetryableError('never again', { code: 'E_FINAL' }),
  later: () => new RetryAfterError('not now', 400),
  outage: () => Object.assign(new Error('scripted outage'), { transient: true }),
  uncloneable: () => Object.assign(new Error('holds a function'), { callback() {} }),
  huge: () => new Error('x'.repeat(2_000_000)),
}

const common = {
  key: string(),
  value: json(),
  setup({ config, thread, defer }) {
    const channel = new BroadcastChannel(config.channel)
    const report = (type, fields) =>
      channel.postMessage({
        type,
        member: config.member,
        thread,
        threadId,
        seq: Atomics.add(config.cells, 0, 1),
        ...fields,
      })
    report('setup')
    defer(() => {
      report('deferred')
      channel.close()
    })
    return { report, isOpen: (gate) => Atomics.load(config.cells, gate) !== 0, buffered: [], choices: config.choices }
  },
  onError: (_error, _record, { attempt, resources }) => resources.choices?.[attempt - 1],
  onRevoked(partitions, { resources }) {
    resources.report('revoked', { partitions })
    for (const flush of resources.buffered.splice(0)) flush()
  },
}

const placeOf = ({ topic, partition, offset, key }) => ({ topic, partition, offset: Number(offset), key })

async function passGate(gate, { resources, signal }, deaf) {
  while (!resources.isOpen(gate)) await sleep(5, undefined, { signal: deaf ? undefined : signal, ref: false })
}

function shouldFail(step, { attempt, resources }) {
  return step.failUntil ? !resources.isOpen(step.failUntil) : attempt <= (step.fail ?? 0)
}

async function perform(record, context) {
  const step = record.value ?? {}
  for (let n = 0; n < (step.emit ? (step.copies ?? 1) : 0); n++) {
    const value = step.size ? 'x'.repeat(step.size) : { ...placeOf(record), attempt: context.attempt }
    context.emit({ topic: step.emit, key: record.key, value }, step.anonymous ? undefined : record)
  }
  if (step.log) context.log.info({ n: step.log }, 'scripted line')
  if (step.untilAborted) await once(context.signal, 'abort')
  if (step.wait) await sleep(step.wait)
  if (step.slowUntil && !context.resources.isOpen(step.slowUntil)) await sleep(100)
  if (step.gate) await passGate(step.gate, context, step.deaf)
  if (step.block) block(step.block)
  if (step.loop) for (;;);
  if (step.exit && context.attempt <= step.exit) process.exit(7)
  if (step.uncaught) await new Promise(() => setTimeout(() => assertNever()))
  if (step.leak) for (const kept = []; ;) kept.push(new Array(10_000).fill(kept.length))
  if (step.after) context.finishAfter(passGate(step.after, context, true))
  if (step.buffer) context.finishAfter(new Promise((resolve) => context.resources.buffered.push(resolve)))
  if (context.attempt <= (step.failAfter ?? 0))
    context.finishAfter(sleep(20).then(() => Promise.reject(errors.plain())))
  if (shouldFail(step, context)) throw errors[step.error ?? 'plain']()
}

function assertNever() {
  throw new Error('thrown from a timer')
}

async function handle(record, context) {
  const fields = { ...placeOf(record), attempt: context.attempt }
  context.resources.report('enter', { ...fields, at: Date.now() })
  try {
    await perform(record, context)
    context.resources.report('done', fields)
  } catch (error) {
    context.resources.report('threw', { ...fields, code: context.signal.reason?.code })
    throw error
  }
}

export const single = defineHandler(import.meta.url, { ...common, handle })

export const byAccount = defineHandler(import.meta.url, { ...common, handle, orderBy: ({ value }) => value.account.id })

let hangs = 0

/** Misbehaves before the record has a lane: in its deserializer, or in `orderBy`. */
const keying = {
  ...common,
  value: {
    deserialize(bytes) {
      const step = JSON.parse(bytes)
      if (step.keying === 'outage') return Promise.reject(Object.assign(errors.plain(), { transient: true }))
      if (step.keying === 'slow service') return sleep(600_000, step, { ref: false })
      return step.keying === 'hang twice' && hangs++ < 2 ? new Promise(() => {}) : step
    },
  },
  orderBy({ key, value }) {
    if (value.keying === 'exit') process.exit(7)
    if (value.keying === 'loop') for (;;);
    if (value.keying === 'slow') block(20)
    return key
  },
}

export const keyedSingly = defineHandler(import.meta.url, { ...keying, handle })

export const keyedInBatches = defineHandler(import.meta.url, {
  ...keying,
  handleBatch: (records, context) => Promise.all(records.map((record) => handle(record, context))),
})

function ownBytes({ raw }) {
  if (raw.value.buffer instanceof SharedArrayBuffer) throw errors.final()
}

export const wantsOwnBytes = defineHandler(import.meta.url, {
  ...common,
  handle: (record, context) => ownBytes(record) ?? handle(record, context),
})

export const ordersByOwnBytes = defineHandler(import.meta.url, { ...common, handle, orderBy: ownBytes })

export const batched = defineHandler(import.meta.url, {
  ...common,
  async handleBatch(records, context) {
    const { report } = context.resources
    report('batch', { records: records.map(placeOf), attempt: context.attempt })
    const good = []
    for (const record of records) {
      try {
        await perform(record, context)
        good.push(record)
      } catch (error) {
        if (!record.value.named) throw error
        context.fail(record, error)
      }
    }
    for (const record of good) report('done', placeOf(record))
  },
})
