import { createHash } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { range, scene } from './scene.ts'

describe.concurrent('a log that is cut at offset 6', () => {
  test.for([
    ['key', 3],
    ['key', 8],
    ['partition', 3],
    ['partition', 8],
  ])('in %s order, with offset %i in flight, has all its records handled', async ([ordering, gated], t) => {
    const s = await scene(t)
    const [old, fresh] = [range(10).map((n) => `old${n}`), range(8).map((n) => `new${n}`)]
    await s.produce(
      old.map((key, n) => ({ key, gate: n === gated ? 1 : 0 })),
      { batchSize: 1 },
    )
    await s.start({ ordering })
    await s.waitForCommit([BigInt(gated)])
    await s.waitFor('enter', ordering === 'key' ? 10 : gated + 1)
    await s.waitFor('done', ordering === 'key' ? 9 : gated)
    rig.embedded.truncate(s.topic, 0, 6n)
    await s.produce(fresh.map((key) => ({ key })))
    await until(() => s.of('threw').length > 0)
    expect(s.of('threw')).toMatchObject([{ offset: gated, code: 'HEDDLE_PARTITION_RELEASED' }])
    if (gated < 6) {
      await until(() => s.offsets('enter').filter((offset) => offset === gated).length === 2)
      expect(await s.committed()).toEqual([BigInt(gated)])
      s.open(1)
    }

    await s.waitForCommit([14n])
    const handled = new Set(s.of('done').map(({ key }) => key))
    expect([...old.slice(0, 6), ...fresh].filter((key) => !handled.has(key))).toEqual([])
  })
})

describe.concurrent('with offset 2 stuck and the records up to 10 finished', () => {
  const options = { threads: 0, ordering: 'key' }
  const fresh = range(6).map((n) => `new${n}`)
  const keys = (events) => events.map(({ key }) => key).sort()

  async function stuck(t, more = {}) {
    const s = await scene(t)
    await s.produce(
      range(10).map((n) => ({ key: `old${n}`, failUntil: n === 2 ? 1 : 0 })),
      { batchSize: 1 },
    )
    const processor = await s.start({ ...options, ...more })
    await s.waitFor('done', 9)
    return { s, processor }
  }

  test('the next owner handles the records that replaced finished ones, and repeats no others', async (t) => {
    const { s, processor } = await stuck(t)
    await processor.stop()
    rig.embedded.truncate(s.topic, 0, 6n)
    await s.produce(fresh.map((key) => ({ key })))
    s.open(1)
    await s.runToEnd(options)
    expect(keys(s.of('done').slice(9))).toEqual([...fresh, 'old2'])
  })

  test('it does so however many leaders have written since the cut', async (t) => {
    const { s, processor } = await stuck(t)
    await processor.stop()
    rig.embedded.truncate(s.topic, 0, 6n)
    const many = range(100).map((n) => `new${n}`)
    for (const key of many) {
      rig.embedded.produce(s.topic, [{ key, value: '{}' }])
      rig.embedded.moveLeader(s.topic, 0)
    }
    s.open(1)
    await s.runToEnd(options)
    expect(keys(s.of('done').slice(9))).toEqual([...many, 'old2'].sort())
  })

  test('ordinary leader changes between owners repeat nothing', async (t) => {
    const { s, processor } = await stuck(t)
    await processor.stop()
    rig.embedded.moveLeader(s.topic, 0)
    await s.produce(fresh.map((key) => ({ key })))
    const second = await s.start(options)
    await s.waitFor('done', 15)
    await second.stop()
    rig.embedded.moveLeader(s.topic, 0)
    s.open(1)
    await s.runToEnd(options)
    expect(keys(s.of('done').slice(9))).toEqual([...fresh, 'old2'])
  })

  test('a new pass after a dead thread handles the records that replaced finished ones', async (t) => {
    const { s, processor } = await stuck(t, { threads: 1 })
    // Only the new pass gets to ask where the log was cut, and it asks about an offset below the cut.
    const when = ({ request }) => request.topics.some((each) => Object.values(each).includes(s.topic))
    const question = rig.embedded.faults.hold({ api: 'OffsetForLeaderEpoch', when })
    await s.produce([{ key: 'fatal', gate: 2, exit: 1 }])
    await until(() => s.offsets('enter').includes(10))
    rig.embedded.truncate(s.topic, 0, 6n)
    await s.produce(fresh.map((key) => ({ key })))
    await question.reached()
    s.open(2)
    await until(() => s.of('setup').length === 2)
    question.remove()
    s.open(1)
    await s.waitForCommit([12n])
    await processor.stop()
    expect(keys(s.of('done').slice(9))).toEqual([...fresh, 'old2'])
  })
})

test.concurrent.for([
  ['', 0],
  [', even past a dead thread', 1],
])(
  'with auto.offset.reset=none, records are handled up to the cut, and the rest wait for a seek%s',
  async ([, exit], t) => {
    const s = await scene(t)
    await s.produce(
      range(10).map((n) => ({ key: `old${n}`, ...(n === 2 && { gate: 1, exit }) })),
      { batchSize: 1 },
    )
    const processor = await s.start({ threads: 1, startFrom: 'earliest', kafka: { 'auto.offset.reset': 'none' } })
    const halted = () => processor.status().partitions[0].blocking?.error?.code === 'HEDDLE_NO_OFFSET'
    await s.waitFor('enter', 3)
    rig.embedded.truncate(s.topic, 0, 6n)
    await s.produce([{ key: 'new' }])
    await until(halted)
    s.open(1)
    await s.waitFor('done', 6)
    expect(halted()).toBe(true)
    await processor.seek({ topic: s.topic, partition: 0 }, 6n)
    await until(() => s.of('done').some(({ key }) => key === 'new'))
    expect(s.of('done').map(({ key }) => key)).toEqual([...range(6).map((n) => `old${n}`), 'new'])
  },
)

test.concurrent('a stop whose gaps do not fit in a commit runs no record that a truncation removed', async (t) => {
  const s = await scene(t)
  const behindStuck = (n) => n === 0 || createHash('sha1').update(String(n)).digest()[0] < 128
  const steps = range(24_000).map((n) => (behindStuck(n) ? { key: 'stuck', gate: 1 } : { key: `k${n}` }))
  await s.produce(steps.slice(0, 1))
  await s.produce(steps.slice(1))
  const options = { threads: 0, ordering: 'key', startFrom: 'earliest', kafka: { 'auto.offset.reset': 'none' } }
  const processor = await s.start(options)
  await s.waitFor('done', steps.filter(({ gate }) => !gate).length)
  rig.embedded.truncate(s.topic, 0, 1n)
  await until(() => processor.status().partitions[0].blocking?.error?.code === 'HEDDLE_NO_OFFSET')
  const stopped = processor.stop()
  s.open(1)
  await stopped
  expect(s.of('done').filter(({ key }) => key === 'stuck')).toHaveLength(1)
})
