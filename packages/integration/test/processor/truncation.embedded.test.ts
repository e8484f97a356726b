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
    await s.heard()
    const handled = new Set(s.of('done').map(({ key }) => key))
    expect([...old.slice(0, 6), ...fresh].filter((key) => !handled.has(key))).toEqual([])
  })
})
