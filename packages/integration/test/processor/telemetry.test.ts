import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { metrics as metricsApi } from '@opentelemetry/api'
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics'
import { pino } from 'pino'
import { describe, expect, onTestFinished, test } from 'vitest'
import { rig, startNode, startProxy, until } from '../../src/rig.ts'
import { HANDLER_TIMEOUT_MS } from '../../src/stalls.ts'
import { openConsumer, pollUntil } from '../consumer/consumers.ts'
import { range, scene } from './scene.ts'
import { batched } from './scripted.ts'

const TOMBSTONE = 'messaging.kafka.message.tombstone'
const TOPIC = 'messaging.destination.name'
const PARTITION = 'messaging.destination.partition.id'

const traceId = (n) => String(n).repeat(32)
const spanId = (n) => String(n).repeat(16)
const traceparent = (n) => ({ traceparent: `00-${traceId(n)}-${spanId(n)}-01` })
const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]))

async function runService(test, preload) {
  const [spans, metrics] = [[], new Map()]
  const receiver = createServer(async (request, response) => {
    const { resourceSpans = [], resourceMetrics = [] } = await json(request)
    for (const scope of resourceSpans.flatMap((each) => each.scopeSpans)) spans.push(...scope.spans)
    for (const scope of resourceMetrics.flatMap((each) => each.scopeMetrics)) {
      for (const metric of scope.metrics) metrics.set(metric.name, metric)
    }
    response.end('{}')
  })
  await once(receiver.listen(0, '127.0.0.1'), 'listening')
  test.onTestFinished(() => void receiver.close())
  const [single, batch, out, dead] = await Promise.all([2, 1, 1, 1].map((count) => rig.createTopic(count)))
  await rig.produce(single, [
    { value: 'good', partition: 0, headers: traceparent(1) },
    { value: 'bad', partition: 1, headers: traceparent(2) },
    { value: null, partition: 1 },
  ])
  await rig.produce(batch, [{ value: '', headers: traceparent(3) }, { headers: traceparent(4) }])
  const groupId = rig.name('group')
  const options = {
    brokers: rig.brokers,
    groupId,
    single,
    batch,
    preload,
    kafka: { 'client.id': 'billing-7' },
    handlerConfig: { out },
    deadLetter: { topic: dead },
  }
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${receiver.address().port}`, HEDDLE_LOG_LEVEL: 'warn' }
  const service = startNode(new URL('./telemetry/service.ts', import.meta.url), [JSON.stringify(options)], {
    test,
    env,
  })
  await service.output()
  return { spans, metrics, service, single, batch, out, dead, groupId }
}

describe.concurrent('OpenTelemetry', () => {
  test("spans continue the producer's trace, are active in the handler, and go on to outputs and dead letters", async (t) => {
    const { spans, metrics, single, batch, out, dead, groupId } = await runService(t, true)
    const good = spans.find((span) => span.name === `process ${single}` && span.traceId === traceId(1))
    expect(good).toMatchObject({ kind: 5, parentSpanId: spanId(1) })
    expect(attributesOf(good)).toEqual({
      'messaging.system': 'kafka',
      'messaging.operation.name': 'process',
      'messaging.operation.type': 'process',
      'messaging.consumer.group.name': groupId,
      'messaging.client.id': 'billing-7',
      'messaging.destination.name': single,
      'messaging.destination.partition.id': '0',
      'messaging.kafka.offset': 0,
    })
    expect(spans.find(({ name }) => name === 'inner good').parentSpanId).toBe(good.spanId)
    const text = (record) => record.headers.flatMap(([name, value]) => (name === 'traceparent' ? String(value) : []))
    expect((await rig.readTopic(out)).map(text)).toEqual([[`00-${traceId(1)}-${good.spanId}-01`]])

    const failed = spans.filter(({ status }) => status.code === 2)
    expect(failed.map((span) => attributesOf(span)['error.type'])).toEqual(['NonRetryableError', 'NonRetryableError'])
    expect(failed.map((span) => attributesOf(span)[TOMBSTONE])).toEqual([undefined, true])
    expect((await rig.readTopic(dead)).map((letter) => text(letter)[0].split('-')[1])).toEqual(
      failed.map((span) => span.traceId),
    )

    const together = spans.find(({ name }) => name === `process ${batch}`)
    expect(together.links.map((link) => link.traceId)).toEqual([traceId(3), traceId(4)])
    expect(together.links.map((link) => attributesOf(link)[TOMBSTONE])).toEqual([undefined, true])
    expect(attributesOf(together)).toMatchObject({ 'messaging.batch.message_count': 2, [PARTITION]: '0' })

    const total = (name) => metrics.get(name).sum.dataPoints[0].asDouble
    expect(['messaging.client.consumed.messages', 'heddle.dead_letters'].map(total)).toEqual([5, 2])
    const byTopic = (name) =>
      Object.fromEntries(metrics.get(name).sum.dataPoints.map((point) => [attributesOf(point)[TOPIC], point.asDouble]))
    expect(byTopic('messaging.client.sent.messages')).toEqual({ [out]: 1, [dead]: 2 })
    expect(byTopic('messaging.client.consumed.messages')).toEqual({ undefined: 5 })
    expect(total('heddle.commits')).toBeGreaterThan(0)
    expect(metrics.get('messaging.process.duration').histogram.dataPoints[0].count).toBeGreaterThan(0)
    expect(metrics.get('heddle.thread.utilization').gauge.dataPoints).toHaveLength(2)
  })

  test('an SDK that was not preloaded gets a warning', async (t) => {
    const { spans, service } = await runService(t, false)
    expect(spans).toEqual([])
    expect(service.stderr).toContain('Add it to `preload`')
  })
})

class OnDemandReader extends MetricReader {
  async onForceFlush() {
    await this.collect()
  }
  async onShutdown() {}
}

/** Registers the real SDK in this process. Returns what reads one metric: its values, by one of their attributes. */
function meter() {
  const reader = new OnDemandReader()
  metricsApi.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }))
  onTestFinished(() => metricsApi.disable())
  return async (name, attribute = 'messaging.system') => {
    const all = (await reader.collect()).resourceMetrics.scopeMetrics.flatMap((scope) => scope.metrics)
    const points = all.find(({ descriptor }) => descriptor.name === name)?.dataPoints ?? []
    return Object.fromEntries(
      points.map(({ attributes, value }) => [attributes[attribute] ?? 'none', value.count ?? value]),
    )
  }
}

describe('metrics', () => {
  test('failed calls are timed with their error type, and each record counts as consumed once', async (t) => {
    const [read, s] = [meter(), await scene(t)]
    // Each waits, so that every call is sampled.
    await s.produce([{}, { fail: 1 }, { fail: 9, error: 'final' }, { gate: 1 }].map((step) => ({ wait: 5, ...step })))
    const deadLetter = { topic: await rig.createTopic(1) }
    await s.runToEnd({ threads: 1, timeoutMs: HANDLER_TIMEOUT_MS, retry: { maxAttempts: 2 }, deadLetter })
    expect(await read('messaging.process.duration', 'error.type')).toEqual({
      none: 2,
      Error: 1,
      E_FINAL: 1,
      HEDDLE_HANDLER_TIMEOUT: 2,
    })
    expect(Object.keys(await read('messaging.process.duration', TOPIC))).toEqual([s.topic])
    expect(await read('messaging.client.consumed.messages', TOPIC)).toEqual({ [s.topic]: 4 })
    expect(await read('heddle.retries')).toEqual({ kafka: 2 })
  })

  test('a batch that names a failed record is timed as failed', async (t) => {
    const [read, s] = [meter(), await scene(t)]
    await s.produce([{}, { fail: 9, error: 'final', named: true }])
    await s.runToEnd({ threads: 0, handler: batched, deadLetter: { topic: await rig.createTopic(1) } })
    expect(await read('messaging.process.duration', 'error.type')).toEqual({ E_FINAL: 1 })
  })

  test.for([
    ['skipped', { choices: ['skip'] }],
    ['lost', { delivery: 'at-most-once' }],
  ])('a record that is %s counts as consumed', async ([total, options], t) => {
    const [read, s] = [meter(), await scene(t)]
    await s.produce([{}, { fail: 9 }])
    await s.runToEnd({ threads: 0, ...options })
    expect(await read(`heddle.${total}`)).toEqual({ kafka: 1 })
    expect(await read('messaging.client.consumed.messages')).toEqual({ kafka: 2 })
  })

  test.for(['at-least-once', 'exactly-once'])('%s, outputs count as sent once acknowledged', async (delivery, t) => {
    t.skip(delivery === 'exactly-once' && rig.kind === 'embedded', 'needs transactions')
    const [read, s, out, proxy] = [meter(), await scene(t), await rig.createTopic(1), await startProxy()]
    await s.produce([{ emit: out, copies: 3 }])
    const held = proxy.hold('Produce')
    await s.start({ threads: 0, brokers: proxy.brokers, delivery })
    await held.reached
    const early = await read('messaging.client.sent.messages', TOPIC)
    held.release()
    expect(early).toEqual({})
    await s.waitForCommit([1n])
    expect(await read('messaging.client.sent.messages', TOPIC)).toEqual({ [out]: 3 })
  })

  test('lag and buffered bytes show a backlog, and the lag of a partition that moves away falls to 0', async (t) => {
    const [read, s] = [meter(), await scene(t, 2)]
    await s.produce(range(6).map((n) => ({ partition: n % 2, failUntil: 1 })))
    const processor = await s.start({ threads: 0, retry: { maxAttempts: Infinity } })
    await until(() => processor.status().partitions.every(({ activity }) => activity === 'retrying'))
    expect(await read('heddle.lag', PARTITION)).toEqual({ 0: 3, 1: 3 })
    expect((await read('heddle.buffered')).kafka).toBeGreaterThan(0)
    expect(await read('heddle.rebalances')).toEqual({ kafka: 1 })

    const other = openConsumer({ groupId: s.groupId, kafka: { 'enable.auto.commit': false } })
    await other.subscribe([s.topic])
    await pollUntil(other, () => other.assignment().length === 1 && processor.status().lag === 3)
    const [{ partition: moved }] = other.assignment()
    expect(await read('heddle.lag', PARTITION)).toEqual({ [moved]: 0, [1 - moved]: 3 })
    await until(async () => (await read('heddle.rebalances')).kafka > 1)

    s.open(1)
    await until(() => processor.status().lag === 0 && processor.status().bufferedBytes === 0)
    expect(await read('heddle.lag', PARTITION)).toEqual({ 0: 0, 1: 0 })
    expect(await read('heddle.buffered')).toEqual({ kafka: 0 })
  })
})

describe.concurrent('logs', () => {
  test("of every thread reach the user's pino logger, complete, in order and bound to their record", async (t) => {
    const s = await scene(t, 2)
    await s.produce(range(600).map((n) => ({ partition: n % 2, log: n + 1 })))
    const lines = []
    await s.runToEnd({ logger: pino({}, { write: (line) => lines.push(JSON.parse(line)) }) })
    const own = lines.filter(({ msg }) => msg === 'scripted line')
    for (const partition of [0, 1]) {
      expect(own.filter((line) => line.partition === partition)).toMatchObject(
        range(300).map((offset) => ({
          topic: s.topic,
          offset: String(offset),
          n: offset * 2 + partition + 1,
          level: 30,
        })),
      )
    }
  })

  test('that a thread wrote just before it exited are not lost', async (t) => {
    const s = await scene(t)
    await s.produce([{ log: 1, exit: 1 }])
    await s.runToEnd({ threads: 1, delivery: 'at-most-once' })
    expect(s.logs).toContainEqual(expect.objectContaining({ message: 'scripted line', offset: '0' }))
  })
})
