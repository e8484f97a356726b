import { expect, onTestFinished, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { openConsumer, pollUntil, values } from '../consumer/consumers.ts'

/** Keeps back the client's next fetch that would wait this long. */
function holdFetch(clientId: string, maxWaitMs: number) {
  const when = ({ request }) => request.maxWaitMs === maxWaitMs
  const held = rig.embedded.faults.hold({ api: 'Fetch', clientId, when }, 'request')
  onTestFinished(() => held.remove())
  return held
}

test.for([
  [{}, 1],
  [{ 'fetch.min.bytes': 4321 }, 4321],
  [{ 'fetch.min.bytes': 4321, 'fetch.max.bytes': 2000 }, 2000],
])('with %o, a fetch asks for at least %i bytes', async ([kafka, minBytes]) => {
  const topic = await rig.createTopic(1)
  const clientId = rig.name('client')
  const fetches = rig.embedded.faults.watch({ api: 'Fetch', clientId })
  onTestFinished(() => fetches.remove())
  const consumer = openConsumer({ kafka: { ...kafka, 'client.id': clientId } })
  await consumer.assign([{ topic, partition: 0 }])
  await until(() => fetches.hits.length >= 2)
  expect(fetches.hits.slice(0, 2).map(({ request }) => request.minBytes)).toEqual([minBytes, minBytes])
})

test('a partition that was added during a long poll joins the next one once it is idle', async () => {
  const topic = await rig.createTopic(2)
  const clientId = rig.name('client')
  const fetches = rig.embedded.faults.watch({ api: 'Fetch', clientId })
  onTestFinished(() => fetches.remove())
  const consumer = openConsumer({ kafka: { 'client.id': clientId } })
  const [first, second] = [0, 1].map((partition) => ({ topic, partition }))
  const waits = () => fetches.hits.map(({ request }) => request.maxWaitMs)
  const long = holdFetch(clientId, 500)
  await consumer.assign([first])
  await long.reached()
  await consumer.assign([first, second])
  await until(() => waits().includes(100))
  long.remove()
  await until(() => waits().slice(-2).join() === '500,500')

  await rig.produce(topic, [{ value: 'late', partition: 1 }])
  expect(values(await pollUntil(consumer, 1))).toEqual(['late'])
})

test('a record that answers both the long poll and the fetch that it took over from is returned once', async () => {
  const topic = await rig.createTopic(2)
  const clientId = rig.name('client')
  const [long, brief] = [holdFetch(clientId, 500), holdFetch(clientId, 100)]
  const consumer = openConsumer({ kafka: { 'client.id': clientId, 'request.timeout.ms': 600_000 } })
  const [first, second] = [0, 1].map((partition) => ({ topic, partition }))
  await consumer.assign([first])
  await long.reached()
  await consumer.assign([first, second])
  await brief.reached()
  long.remove()

  await rig.produce(topic, [{ value: 'twice', partition: 1 }])
  expect(values(await pollUntil(consumer, 1))).toEqual(['twice'])
  brief.remove()
  await rig.produce(topic, [{ value: 'next', partition: 1 }])
  expect(values(await pollUntil(consumer, 1))).toEqual(['next'])
})
