import { startBroker } from '@heddle/testing'
import { expect, test } from 'vitest'
import { until } from '../../src/rig.ts'
import { batches, numbers, startProducer } from './harness.ts'

async function setUp(t: Parameters<typeof startProducer>[0]) {
  const broker = await startBroker({ nodes: 3 })
  t.onTestFinished(() => broker.close())
  broker.createTopic('out')
  const producer = startProducer(t, { brokers: broker.brokers })
  const sendAll = (values: string[]) => Promise.all(values.map((value) => producer.send(batches('out', [value]))))
  const written = async () => (await broker.read('out')).map(({ value }) => String(value))
  return { broker, producer, sendAll, written }
}

test('a first batch that fails is not overtaken, though the broker would take any sequence', async (t) => {
  const { broker, sendAll, written } = await setUp(t)
  broker.faults.fail('Produce', 'NOT_LEADER_OR_FOLLOWER')
  await sendAll(numbers(9))
  expect(await written()).toEqual(numbers(9))
})

test('writes follow a leader that moves, and wait while there is none', async (t) => {
  const { broker, producer, sendAll, written } = await setUp(t)
  await sendAll(['0'])
  broker.moveLeader('out', 0)
  await sendAll(numbers(9, 1))
  broker.moveLeader('out', 0, null)
  const waiting = sendAll(numbers(10, 10))
  await until(() => producer.waitingFor?.includes('no leader'))
  broker.moveLeader('out', 0, 1)
  await waiting
  expect(await written()).toEqual(numbers(20))
})

test('a broker that has forgotten the producer gets the same batches under a new epoch', async (t) => {
  const { broker, sendAll, written } = await setUp(t)
  await sendAll(['0'])
  broker.faults.fail('Produce', 59)
  await sendAll(numbers(9, 1))
  expect(await written()).toEqual(numbers(10))
})
