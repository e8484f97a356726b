import { readFileSync } from 'node:fs'
import { startBroker } from '@heddle/testing'
import { createProcessor } from '@heddle/workers'
import { healthOf } from '@heddle/workers/status/partition-status'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { History } from '../src/status/history.ts'
import { renderCharts, renderRebalances } from '../src/status/page/panels.ts'
import { renderVerdict, verdictOf } from '../src/status/page/verdict.ts'
import { renderMetrics } from '../src/status/prometheus.ts'
import { blocked, fakeProcessor, partition } from './fake-processor.ts'

const statusWith = (fields) => fakeProcessor(fields).status()
const textOf = ({ markup }) => markup.replaceAll(/<[^>]*>/g, '').replaceAll(/\s+/g, ' ')

describe('the lag on the page', () => {
  const done = partition(0, { activity: 'idle', lag: 0 })
  const unknown = partition(1, { end: undefined, lag: undefined })

  test.each([
    ['every partition is at its end', { lag: 0, partitions: [done] }, '0 caught up'],
    ['no end is known', { lag: 0, partitions: [unknown] }, '– unknown'],
    ['one end is not known', { lag: 0, partitions: [done, unknown] }, '0 or more, unknown for 1 partition'],
    ['the last end is stale', { lag: 0, partitions: [partition(0, { activity: 'slow', lag: 0 })] }, '– unknown'],
    ['nothing is assigned', { lag: 0, partitions: [] }, '– with no partitions'],
  ])('when %s', (_, fields, words) => {
    expect(textOf(renderCharts(statusWith(fields), []))).toContain(`Lag ${words}`)
  })

  test.each([
    ['the first assignment', []],
    ['partitions whose ends are not known yet', [unknown]],
    ['an exchange of partitions', [partition(0, { lag: 0 })]],
  ])('does not count the backlog that comes with %s as growth', (_, before) => {
    const history = new History()
    const rebalances = [{ at: before[0] === unknown ? -500 : 500 }]
    const after = (lag) => statusWith({ lag, partitions: [partition(1, { lag })], rebalances })
    history.add(0, statusWith({ lag: 0, partitions: before }))
    history.add(1000, after(1000))
    expect(textOf(renderCharts(after(1000), history.samples))).not.toMatch(/growing|steady/)
    history.add(2000, after(900))
    expect(textOf(renderCharts(after(900), history.samples))).toContain('Lag 900 gone in about 9s')
  })
})

test('a loss of partitions, which has no generation, shows none', () => {
  const lost = { at: 0, kind: 'lost', generation: -1, partitions: [partition(0)], durationMs: 4, repeats: 0 }
  expect(textOf(renderRebalances(statusWith({ rebalances: [lost] }), 1000))).toContain('1s ago · took 4 ms')
})

describe('the verdict', () => {
  const threads = [
    { thread: 0, state: 'unresponsive' },
    { thread: 1, state: 'running' },
  ]

  test.each([
    [{ threads }, '1 of 2 threads is unresponsive'],
    [{ waitingFor: 'an output topic' }, 'Running, but waiting'],
  ])('is not green with %j', (fields, headline) => {
    const status = statusWith(fields)
    expect(verdictOf(status, healthOf(status))).toEqual({ tone: 'slow', headline })
  })

  test("keeps the other problems beside a partition's card, and says each once", () => {
    const status = statusWith({ threads, waitingFor: 'an output topic', partitions: [blocked(0, 'no total')] })
    const health = healthOf(status)
    const text = textOf(renderVerdict(status, { ...health, problems: ['It failed', ...health.problems] }, Date.now()))
    for (const words of ['It failed', 'Thread 0 is blocked', 'Waiting for an output topic', 'orders-0'])
      expect(text.split(words), words).toHaveLength(2)
  })
})

test('a documented alert fires for a partition with no leader, and not for one with a slow handler', async () => {
  const page = readFileSync(new URL('../../../docs/operating.md', import.meta.url), 'utf8')
  const [, metric] = page.match(/alert: HeddleNotFetching\s+expr: (\w+) > 0\n/)
  const broker = await startBroker({ topics: { orders: 2 } })
  onTestFinished(() => broker.close())
  const gate = Promise.withResolvers()
  const handler = { handle: () => gate.promise }
  const processor = createProcessor({ brokers: broker.brokers, groupId: 'billing', topics: ['orders'], handler })
  onTestFinished(() => {
    gate.resolve()
    return processor.stop()
  })
  const eventually = (read) => expect.poll(read, { timeout: 15_000 })
  const scrapeLater = () => {
    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 600_000)
    const lines = renderMetrics(processor.status(), processor.health(), Date.now()).split('\n')
    clock.mockRestore()
    // Brings the time at which an idle partition was last seen back to the present.
    processor.status()
    return lines
  }

  broker.produce('orders', [{ partition: 0 }])
  await processor.start()
  await eventually(() => processor.status().threads[0].inFlight).toBe(1)
  await eventually(() => processor.status().partitions[1]?.activity).toBe('idle')
  expect(scrapeLater()).toContain('heddle_partitions{group="billing",activity="slow"} 1')
  expect(scrapeLater()).toContain(`${metric}{group="billing"} 0`)

  broker.moveLeader('orders', 1, null)
  await eventually(() => processor.status().partitions[1].waitingFor).toBeDefined()
  expect(scrapeLater()).toContain(`${metric}{group="billing"} 1`)
})
