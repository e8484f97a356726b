import { startBroker } from '@heddle/testing'
import { expect, onTestFinished, test } from 'vitest'
import { openConsumer, pollUntil, values } from '../consumer/consumers.ts'

// Kafka sends no bytes in that case, but the protocol allows a fragment.
test.each([5, 30, 65])(
  'a later partition with only %i bytes of a batch is fetched again, with no fault',
  async (size) => {
    const broker = await startBroker({ topics: { orders: 2 } })
    onTestFinished(() => broker.close())
    const withData = (reply) => reply?.topics?.[0]?.partitions?.filter(({ records }) => records?.length) ?? []
    const cut = broker.faults.alter({ api: 'Fetch', when: ({ reply }) => withData(reply).length === 2 }, (reply) => {
      const later = withData(reply)[1]
      later.records = later.records.subarray(0, size)
    })
    const consumer = openConsumer({ brokers: broker.brokers, kafka: { 'fetch.max.wait.ms': 20 } })
    const together = broker.faults.hold({
      api: 'Fetch',
      when: ({ request }) => request.topics[0]?.partitions.length === 2,
    })
    await consumer.assign([0, 1].map((partition) => ({ topic: 'orders', partition })))
    const polled = pollUntil(consumer, 2)
    await together.reached()
    broker.produce(
      'orders',
      [0, 1].map((partition) => ({ partition, value: `in ${partition}` })),
    )
    together.remove()

    expect(values(await polled).sort()).toEqual(['in 0', 'in 1'])
    expect(cut.hits).toHaveLength(1)
    expect(consumer.logs.flatMap(({ fields }) => fields.reason ?? [])).toEqual([])
  },
)
