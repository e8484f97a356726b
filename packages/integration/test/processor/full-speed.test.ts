// Handlers that return at once take a shortcut from record to record, which slower ones never reach.
import { setTimeout as sleep } from 'node:timers/promises'
import { json } from 'heddle/handler'
import { expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { range, scene } from './scene.ts'

const RECORDS = 3000
const stops = range(20).map((i) => 101 + i * 137)

async function backlog(t, broken = []) {
  const stage = await scene(t)
  await stage.produce(
    range(RECORDS).map((n) => ({ key: `k${(n * n) % 7}`, n, raw: broken.includes(n) ? '{' : undefined })),
  )
  return stage
}

test.for(['partition', 'key', 'none'])('at full speed, no record starts after a pause (%s)', async (ordering, t) => {
  const { create, waitForCommit } = await backlog(t)
  const seen = []
  const handle = ({ offset }) => stops.includes(seen.push(Number(offset))) && processor.pause()
  const processor = create({ ordering, handler: { handle }, threads: 0 })
  await processor.start()
  for (const count of stops) {
    await until(() => seen.length >= count, { intervalMs: 1 })
    await sleep(5)
    expect(seen).toHaveLength(count)
    processor.resume()
  }
  await waitForCommit([RECORDS])
  expect(seen).toEqual(range(RECORDS))
})

test('at full speed, a record that fails is retried before the next, and each output is written once', async (t) => {
  const { runToEnd, committed } = await backlog(t)
  const topic = await rig.createTopic(1)
  const handle = ({ offset }, { emit, attempt }) => {
    emit({ topic, value: String(offset) })
    if (attempt === 1 && stops.includes(Number(offset))) throw new Error('Not yet')
  }
  await runToEnd({ handler: { handle }, threads: 0 })
  expect((await rig.readTopic(topic)).map(({ value }) => Number(value))).toEqual(range(RECORDS))
  expect(await committed()).toEqual([BigInt(RECORDS)])
})

test('at full speed, each key keeps its order around records that wait, fail or cannot be decoded', async (t) => {
  const broken = stops.map((offset) => offset + 9)
  const { runToEnd } = await backlog(t, broken)
  const seen = []
  const handler = {
    value: json(),
    handle({ key, value }, { attempt }) {
      // A retry must get a value of its own.
      const n = value.n++
      if (attempt === 1 && stops.includes(n)) throw new Error('Not yet')
      if (stops.includes(n + 50)) return sleep(2).then(() => seen.push([String(key), n]))
      seen.push([String(key), n])
    },
    onError: (error) => (error.code === 'HEDDLE_DESERIALIZATION' ? 'skip' : undefined),
  }
  await runToEnd({ ordering: 'key', handler, threads: 0 })
  const wanted = range(RECORDS).flatMap((n) => (broken.includes(n) ? [] : [[`k${(n * n) % 7}`, n]]))
  const byKey = (steps) => Map.groupBy(steps, ([key]) => key)
  expect(byKey(seen)).toEqual(byKey(wanted))
})
