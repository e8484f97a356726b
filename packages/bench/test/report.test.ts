import { expect, test } from 'vitest'
import { verify } from '../src/arena.ts'
import { renderChart } from '../src/report/chart.ts'
import { judge } from '../src/report/targets.ts'

const rates = (...values) => values.map((rate) => ({ rate }))
const results = {
  machine: '',
  scenarios: {
    json: {
      heddle: rates(9000, 1000, 600),
      kafkajs: rates(400),
      platformatic: rates(250),
      'platformatic-2': rates(500),
      java: rates(800),
    },
    latency: { heddle: [{ p99Ms: 3.5 }], kafkajs: [{ p99Ms: 9 }], platformatic: [{ p99Ms: 2 }] },
  },
}

test('the median round is set against the fastest single-process Node client', () => {
  expect(judge(results, 'json', { against: 'node', atLeast: 3 })).toEqual({
    what: 'Heddle: records/s against KafkaJS',
    measured: '2.5×',
    target: '≥ 3×',
    met: false,
  })
})

test('for a time, the best peer is the one with the lowest figure', () => {
  const verdict = judge(results, 'latency', { metric: 'p99Ms', against: 'node', plus: true, atMost: 1 })
  expect(verdict).toMatchObject({ measured: '1.5', met: false })
})

test('a target whose peer did not run is neither met nor missed', () => {
  expect(judge(results, 'json', { against: 'parallel-consumer', atLeast: 10 })).toBeUndefined()
})

test('a run with the right count and the wrong checksum is refused', () => {
  const halves = [
    { count: 5, checksum: 40 },
    { count: 5, checksum: 2 },
  ]
  expect(() => verify(halves, 10, 42)).not.toThrow()
  expect(() => verify(halves, 10, 43)).toThrow('checksum 42')
})

test('bars are as long as their rates, from zero', () => {
  const lengths = [...renderChart(results).matchAll(/<rect x.* width="(\d+)"/g)].map(([, length]) => Number(length))
  expect(lengths).toEqual([460, 368, 230, 184, 115])
})
