import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { scene } from './scene.ts'

const sources = async (topic) => (await rig.readTopic(topic)).map(({ value }) => Number(value))

/** Emits each record's offset, padded to the record's `size`. */
const copyTo = (topic) => ({
  handle: ({ offset, value }, { emit }) => emit({ topic, value: `${offset}`.padEnd(JSON.parse(value).size ?? 0) }),
})

test.concurrent('no output overtakes one that its topic refuses', async (t) => {
  const s = await scene(t)
  const out = await rig.createTopic(1, { 'max.message.bytes': 1000 })
  await s.produce([{}, { size: 5000 }, {}, {}])
  const run = s.create({ threads: 0, handler: copyTo(out), kafka: { 'compression.type': 'none' } }).run()
  await expect(run).rejects.toMatchObject({ code: 'HEDDLE_OUTPUT_TOO_LARGE' })
  expect(await sources(out)).toEqual([0])
})

test.concurrent.for(['Produce', 'InitProducerId'])(
  'no output overtakes one that timed out waiting for %s',
  async (api, t) => {
    const s = await scene(t)
    const out = await rig.createTopic(1)
    const proxy = await startProxy({ test: t })
    const outage = proxy.cut(api, { on: 'request' })
    const kafka = { 'delivery.timeout.ms': 3000, 'retry.backoff.max.ms': 100 }
    const processor = s.create({ threads: 0, handler: copyTo(out), brokers: proxy.brokers, kafka })
    const ended = processor.run().catch((error) => error)
    await s.produce([{}])
    await outage.reached
    await sleep(1500)
    await s.produce([{}])
    await until(() => !['starting', 'running'].includes(processor.status().state))
    outage.release()
    expect(await ended).toMatchObject({ code: 'HEDDLE_DELIVERY_TIMEOUT' })
    expect(await sources(out)).toEqual([])
  },
)
