import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { pino } from 'pino'
import { describe, expect, test } from 'vitest'
import { rig, startNode } from '../../src/rig.ts'
import { range, scene } from './scene.ts'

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
    { value: 'bad', partition: 1 },
  ])
  await rig.produce(batch, [{ headers: traceparent(3) }, { headers: traceparent(4) }])
  const groupId = rig.name('group')
  const options = {
    brokers: rig.brokers,
    groupId,
    single,
    batch,
    preload,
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
      'messaging.destination.name': single,
      'messaging.destination.partition.id': '0',
      'messaging.kafka.offset': 0,
    })
    expect(spans.find(({ name }) => name === 'inner good').parentSpanId).toBe(good.spanId)
    const text = (record) => record.headers.flatMap(([name, value]) => (name === 'traceparent' ? String(value) : []))
    expect((await rig.readTopic(out)).map(text)).toEqual([[`00-${traceId(1)}-${good.spanId}-01`]])

    const failed = spans.filter(({ status }) => status.code === 2)
    expect(failed.map((span) => attributesOf(span)['error.type'])).toEqual(['NonRetryableError', 'NonRetryableError'])
    expect((await rig.readTopic(dead)).map((letter) => text(letter)[0].split('-')[1])).toEqual(
      failed.map((span) => span.traceId),
    )

    const together = spans.find(({ name }) => name === `process ${batch}`)
    expect(together.links.map((link) => link.traceId)).toEqual([traceId(3), traceId(4)])
    expect(attributesOf(together)['messaging.batch.message_count']).toBe(2)

    const total = (name) => metrics.get(name).sum.dataPoints[0].asDouble
    expect(
      ['messaging.client.consumed.messages', 'messaging.client.sent.messages', 'heddle.dead_letters'].map(total),
    ).toEqual([3, 1, 2])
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
