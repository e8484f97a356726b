import { once } from 'node:events'
import { get } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { History, trend } from '../src/status/history.ts'
import { serveStatus } from '../src/status/serve-status.ts'
import { blocked, fakeProcessor, partition } from './fake-processor.ts'

async function serve(processor, options = {}) {
  const server = await serveStatus(processor, { port: 0, ...options })
  onTestFinished(() => server.close())
  return { ...server, get: (path, init) => fetch(server.url + path, init) }
}

test('the probes follow liveness and readiness apart', async () => {
  const processor = fakeProcessor({}, { ready: false })
  const server = await serve(processor)
  const probes = () => Promise.all(['/healthz', '/readyz'].map(async (path) => (await server.get(path)).status))
  expect(await probes()).toEqual([200, 503])
  processor.well = { ...processor.well, ready: true, activity: 'blocked' }
  expect(await probes()).toEqual([200, 200])
  processor.well = { ...processor.well, live: false, ready: false }
  expect(await probes()).toEqual([503, 503])
})

test('/status keeps an offset past 2^53 exact', async () => {
  const server = await serve(fakeProcessor({ partitions: [blocked(0, 'no', 2n ** 53n + 1n)] }))
  const { partitions, health } = await (await server.get('/status')).json()
  expect(partitions[0].blocking.offset).toBe('9007199254740993')
  expect(health.ready).toBe(true)
})

test('the metrics tell stuck from slow from idle', async () => {
  const slow = partition(1, { activity: 'slow', blocking: { offset: 1n, attempts: 0, since: Date.now() - 20_000 } })
  const partitions = [blocked(0, 'secret'), slow, partition(2, { activity: 'idle', lag: 0, committed: undefined })]
  const server = await serve(fakeProcessor({ groupId: 'a"b\\\n', partitions }, { activity: 'blocked' }))
  const text = await (await server.get('/metrics')).text()
  const lines = text.replaceAll(String.raw`group="a\"b\\\n"`, 'G').split('\n')
  expect(lines).toEqual(
    expect.arrayContaining([
      'heddle_activity{G,activity="blocked"} 1',
      'heddle_activity{G,activity="idle"} 0',
      'heddle_partitions{G,activity="slow"} 1',
      'heddle_partitions{G,activity="working"} 0',
      'heddle_partition_blocked{G,topic="orders",partition="0"} 1',
      'heddle_partition_blocked{G,topic="orders",partition="1"} 0',
      expect.stringMatching(/^heddle_partition_stalled_seconds\{G,topic="orders",partition="1"\} [2-4]\d/),
      'heddle_partition_stalled_seconds{G,topic="orders",partition="2"} 0',
      'heddle_records_handled_total{G} 1000',
      'heddle_handler_duration_seconds_bucket{G,le="0.01"} 7',
      'heddle_handler_duration_seconds_bucket{G,le="+Inf"} 10',
    ]),
  )
  expect(text).not.toMatch(/secret|undefined/)
})

test('it listens on loopback, only reads, and knows only its own paths', async () => {
  const server = await serve(fakeProcessor())
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/)
  expect((await server.get('/status', { method: 'POST' })).status).toBe(405)
  expect((await server.get('/nothing')).status).toBe(404)
})

test('an unknown path costs the processor nothing', async () => {
  const processor = fakeProcessor()
  const health = vi.spyOn(processor, 'health')
  expect((await (await serve(processor)).get('/favicon.ico')).status).toBe(404)
  expect(health).not.toHaveBeenCalled()
})

test('it answers to another host name only when it was given a host', async () => {
  async function statusUnderAnotherName({ url }) {
    const [response] = await once(get(`${url}/status`, { headers: { host: 'billing.test' } }), 'response')
    return response.resume().statusCode
  }
  expect(await statusUnderAnotherName(await serve(fakeProcessor()))).toBe(403)
  expect(await statusUnderAnotherName(await serve(fakeProcessor(), { host: '127.0.0.1' }))).toBe(200)
})

test('a port that is taken or impossible gives a coded error', async () => {
  const { port } = await serve(fakeProcessor())
  await expect(serve(fakeProcessor(), { port })).rejects.toMatchObject({ code: 'HEDDLE_STATUS_SERVER' })
  await expect(serve(fakeProcessor(), { port: 70_000 })).rejects.toMatchObject({ code: 'HEDDLE_INVALID_OPTION' })
})

test('the history keeps a quarter of an hour, and gives rates from it', () => {
  const history = new History()
  for (let second = 0; second < 2000; second++) {
    history.add(second * 1000, { totals: { handled: second * 30 }, lag: 5000 - second * 2 })
  }
  expect(history.samples).toHaveLength(901)
  expect(history.samples.at(-1).rate).toBe(30)
  expect(trend(history.samples, 'lag', 30_000)).toBe(-2)
})

test('the history goes on after the clock is set back', () => {
  const history = new History()
  for (const [second, at] of [3_600_000, 3_601_000, 0, 1000].entries()) {
    history.add(at, { totals: { handled: second * 30 }, lag: 0 })
  }
  expect(history.samples.at(-1)).toMatchObject({ at: 1000, handled: 90, rate: 30 })
})
