import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { brotliDecompressSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { freePort, rig, until } from '../../src/rig.ts'
import { createTopics, expectCleanStop, range, spread, startExample, untilMembers } from './example.ts'

test('cpu-heavy archives every document', async (t) => {
  const run = await createTopics(1, '.archive')
  const documents = range(40).map((n) =>
    range(500)
      .map((i) => i * n)
      .join(' '),
  )
  await rig.produce(run.topic, documents)
  const example = startExample(t, 'cpu-heavy', run)
  await rig.caughtUp(run.groupId, run.topic)
  const archived = await rig.readTopic(`${run.topic}.archive`)
  expect(archived.map(({ value }) => String(brotliDecompressSync(value!))).sort()).toEqual(documents.sort())
  await expectCleanStop(example)
})

test("http-in-key-order overlaps customers, keeps each one's order through failures, and dead-letters a refusal", async (t) => {
  const accepted = new Map<string, number[]>()
  const tried = new Set<string>()
  let inFlight = 0
  let mostInFlight = 0
  const api = createServer(async (request, response) => {
    mostInFlight = Math.max(mostInFlight, ++inFlight)
    const change = Number(await text(request))
    await sleep(20)
    inFlight--
    const call = String(request.headers['idempotency-key'])
    const firstTry = !tried.has(call)
    tried.add(call)
    if (change < 0) response.writeHead(422)
    else if (firstTry && change === 1) response.writeHead(503)
    else if (firstTry && change === 3) response.writeHead(429, { 'retry-after': '1' })
    else accepted.set(request.url!, [...(accepted.get(request.url!) ?? []), change])
    response.end()
  })
  await once(api.listen(0, '127.0.0.1'), 'listening')
  const { port } = api.address()
  t.onTestFinished(() => api.close().closeAllConnections())

  const run = await createTopics(1, '.dlt')
  const changes = range(5).flatMap((change) => range(20).map((n) => ({ key: `c/${n}`, value: `${change}` })))
  await rig.produce(run.topic, [{ key: 'c/0', value: '-1' }, ...changes])
  const example = startExample(t, 'http-in-key-order', { ...run, env: { API_URL: `http://127.0.0.1:${port}` } })
  await rig.caughtUp(run.groupId, run.topic)
  expect(accepted).toEqual(new Map(range(20).map((n) => [`/customers/c%2F${n}`, range(5)])))
  expect(mostInFlight).toBeGreaterThan(1)
  expect((await rig.readTopic(`${run.topic}.dlt`)).map(({ value }) => String(value))).toEqual(['-1'])
  await expectCleanStop(example)
})

test('web-server streams records to an open request, and ends it on stop', async (t) => {
  const run = await createTopics(1)
  const port = await freePort()
  const example = startExample(t, 'web-server', { ...run, env: { PORT: `${port}` } })
  await example.waitFor('Listening')
  await until(async () => (await fetch(`http://127.0.0.1:${port}/readyz`)).ok)
  const events = await fetch(`http://127.0.0.1:${port}/events`)
  await rig.produce(run.topic, ['{"n":1}', '{"n":2}'])
  await rig.caughtUp(run.groupId, run.topic)
  await expectCleanStop(example)
  expect(await events.text()).toBe('data: {"n":1}\n\ndata: {"n":2}\n\n')
})

test("broadcast-channel adds up its threads' counts on the main thread", async (t) => {
  const run = await createTopics(4)
  await rig.produce(
    run.topic,
    spread(
      range(3000).map((n) => ({ page: n % 3 === 0 ? '/' : '/docs' })),
      4,
    ),
  )
  const example = startExample(t, 'broadcast-channel', run)
  await expect.poll(() => example.jsonLines().at(-1), { timeout: 30_000 }).toEqual({ '/': 1000, '/docs': 2000 })
  await expectCleanStop(example)
})

test('consumer-per-thread shares the partitions between its threads and commits all', async (t) => {
  const run = await createTopics(4)
  const example = startExample(t, 'consumer-per-thread', run)
  await untilMembers(run.groupId, 2)
  await rig.produce(run.topic, spread(range(100), 4))
  await rig.caughtUp(run.groupId, run.topic)
  await expectCleanStop(example)
  const lines = example.jsonLines<{ thread: number; partition: number; value: string }>()
  expect(lines.map(({ value }) => Number(value)).sort((a, b) => a - b)).toEqual(range(100))
  expect(new Set(lines.map(({ thread }) => thread)).size).toBe(2)
  expect(new Set(lines.map(({ thread, partition }) => `${thread} ${partition}`)).size).toBe(4)
})

test('queue-and-pubsub splits records within a group, and gives all of them to each group', async (t) => {
  const queue = await createTopics(4)
  const workers = range(2).map(() => startExample(t, 'queue-and-pubsub', queue))
  const subscriber = startExample(t, 'queue-and-pubsub', { ...queue, groupId: rig.name('audit') })
  await untilMembers(queue.groupId, 2)
  await rig.produce(queue.topic, spread(range(100), 4))
  const valuesOf = (...children: typeof workers) =>
    children.flatMap((child) => child.jsonLines().map(({ value }) => Number(value))).sort((a, b) => a - b)
  await until(() => valuesOf(...workers).length >= 100 && valuesOf(subscriber).length >= 100)
  await expectCleanStop(...workers, subscriber)
  expect(workers.map((worker) => valuesOf(worker).length)).toEqual([50, 50])
  expect(valuesOf(...workers)).toEqual(range(100))
  expect(valuesOf(subscriber)).toEqual(range(100))
  expect(await rig.committed(queue.groupId, queue.topic)).toEqual(await rig.endOffsets(queue.topic))
})

test('commit-policy commits once after each burst, however long it took', async (t) => {
  const run = await createTopics(1)
  await rig.produce(run.topic, range(200).map(String))
  const example = startExample(t, 'commit-policy', run)
  await rig.caughtUp(run.groupId, run.topic)
  await rig.produce(run.topic, range(200).map(String))
  await rig.caughtUp(run.groupId, run.topic)
  await expectCleanStop(example)
  const commits = example.jsonLines().map(({ committed }) => committed)
  expect(commits.filter((offset) => offset !== '0')).toEqual(['200', '400'])
})
