// Handlers that return at once take a shortcut from record to record, which slower ones never reach.
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { range, scene } from './scene.ts'

const RECORDS = 3000
const stops = range(20).map((i) => 101 + i * 137)

async function backlog(t) {
  const stage = await scene(t)
  await stage.produce(range(RECORDS).map(() => ({})))
  return stage
}

test('at full speed, no record starts after a pause', async (t) => {
  const { create, waitForCommit } = await backlog(t)
  const seen = []
  const handle = ({ offset }) => stops.includes(seen.push(Number(offset))) && processor.pause()
  const processor = create({ handler: { handle }, threads: 0 })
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
