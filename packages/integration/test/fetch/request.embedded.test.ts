import { expect, onTestFinished, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { openConsumer } from '../consumer/consumers.ts'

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
