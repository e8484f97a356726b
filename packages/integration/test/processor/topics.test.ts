import { describe, expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { range, scene } from './scene.ts'

describe.concurrent('topics', () => {
  test('a pattern reads the topics whose whole name matches, later ones too', async (t) => {
    const s = await scene(t)
    const prefix = rig.name('orders')
    const fill = async (topic) => rig.produce(await rig.createTopic(1, {}, topic), ['{}'])
    for (const topic of [`${prefix}.eu`, `${prefix}.eu.dlt`, `old.${prefix}.eu`]) await fill(topic)
    const topics = new RegExp(`${prefix}\\.[a-z]+`)
    const processor = await s.start({ topics, threads: 1, kafka: { 'metadata.max.age.ms': 200 } })
    await s.waitFor('done', 1)
    await fill(`${prefix}.us`)
    const matching = [`${prefix}.eu`, `${prefix}.us`]
    for (const topic of matching) await rig.caughtUp(s.groupId, topic)
    expect(processor.status().partitions.map(({ topic }) => topic)).toEqual(matching)
    expect(s.of('done').map(({ topic }) => topic)).toEqual(matching)
  })

  test('a pattern that matches nothing is warned of, once', async (t) => {
    const s = await scene(t)
    const topics = new RegExp(rig.name('misspelt'))
    await s.runToEnd({ topics, threads: 0, kafka: { 'metadata.max.age.ms': 1 } })
    const warnings = s.logs.filter(({ level }) => level === 'warn')
    expect(warnings).toMatchObject([{ message: expect.stringContaining(topics.source) }])
  })

  test.for(['running', 'paused'])(
    'of a topic made again while a record is in flight and the processor is %s, every new record is handled',
    async (state, t) => {
      const s = await scene(t)
      await s.produce(range(20).map((n) => ({ key: `old${n}`, gate: n === 5 ? 1 : 0 })))
      const options = { ordering: 'key', kafka: { 'fetch.max.wait.ms': 10 } }
      const first = await s.start(options)
      await s.waitFor('done', 19)
      await s.waitForCommit([5n])
      // Paused, it has no fetch to tell it of the change before its last commit.
      if (state === 'paused') first.pause()
      await rig.deleteTopic(s.topic)
      await rig.createTopic(1, {}, s.topic)
      const keys = range(30).map((n) => `new${n}`)
      await s.produce(keys.map((key) => ({ key })))
      if (state === 'running') await s.waitFor('done', 20)
      s.open(1)
      await until(() => [...s.offsets('done'), ...s.offsets('threw')].includes(5))
      await first.stop()

      await s.runToEnd(options)
      const handled = new Set(s.of('done').map(({ key }) => key))
      expect(keys.filter((key) => !handled.has(key))).toEqual([])
      expect(await s.committed()).toEqual([30n])
    },
  )
})
