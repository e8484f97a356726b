import { createProcessor } from 'heddle'
import { pino } from 'pino'
import { expect, onTestFinished, test, vi } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { scene } from './scene.ts'

test('a retry comes though the clock steps back after the failure', async () => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, ['a'])
  const attempts = []
  const handler = {
    handle(_record, { attempt }) {
      if (attempts.push(attempt) === 1) throw new Error('once')
    },
    onError() {
      vi.setSystemTime(Date.now() - 3_600_000)
    },
  }
  const logger = pino({ level: 'silent' })
  const processor = createProcessor({
    brokers: rig.brokers,
    groupId: rig.name('group'),
    topics: [topic],
    handler,
    logger,
  })
  onTestFinished(async () => {
    vi.useRealTimers()
    await processor.stop()
  })
  await processor.start()
  await until(() => attempts.length === 2)
  expect(attempts).toEqual([1, 2])
})

test('a partition does not turn slow because the clock steps forward', async (t) => {
  const s = await scene(t)
  await s.produce([{ gate: 1 }])
  const processor = await s.start({ threads: 1 })
  await s.waitFor('enter', 1)
  await until(() => processor.health().activity === 'working')
  onTestFinished(() => void vi.useRealTimers())
  vi.setSystemTime(Date.now() + 3_600_000)
  expect(processor.health()).toMatchObject({ activity: 'working', problems: [] })
})
