import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { KafkaCode, KafkaError } from '../../src/cluster/kafka-error.ts'
import { PartitionQueue, type QueuedBatch } from '../../src/produce/partition-queue.ts'
import { outcomeOf } from '../../src/produce/produce-outcome.ts'

const place = { topic: 't', partition: 0 }
const identity = { producerId: 1n, producerEpoch: 0 }
const batchOf = (recordCount: number) => ({ ...place, bytes: new Uint8Array(), recordCount })

/** A leader's checks of one producer's sequences. With no state for the producer, it takes any. */
class Leader {
  log: number[] = []
  epoch = -1
  next = 0
  recent: number[] = []

  append(id: number, epoch: number, sequence: number, count: number): number {
    if (epoch === this.epoch && this.recent.includes(sequence)) return KafkaCode.NONE
    if (this.epoch >= 0 && sequence !== (epoch === this.epoch ? this.next : 0))
      return KafkaCode.OUT_OF_ORDER_SEQUENCE_NUMBER
    this.recent = [...(epoch === this.epoch ? this.recent.slice(-4) : []), sequence]
    this.epoch = epoch
    this.next = (sequence + count) % 2 ** 31
    this.log.push(id)
    return KafkaCode.NONE
  }
}

test('whatever fails, each batch that is not refused is written once and in order, also across the sequence wrap', async () => {
  const fate = fc.constantFrom('ok', 'ok', 'ok', 'not written', 'reply lost', 'hold back')
  const batch = fc.record({ count: fc.integer({ min: 1, max: 9 }), refused: fc.nat(9).map((n) => n === 9) })
  const scenario = [
    fc.array(batch, { maxLength: 40, size: 'max' }),
    fc.array(fate, { maxLength: 150, size: 'max' }),
  ] as const
  const property = fc.property(...scenario, fc.constantFrom(0, 2 ** 31 - 20), (batches, fates, firstSequence) => {
    const queue = new PartitionQueue<number>(place, identity, firstSequence)
    const leader = new Leader()
    const replies: [QueuedBatch<number>, number][] = []
    for (const [id, { count }] of batches.entries()) queue.push(batchOf(count), id)
    let mustRestart = false
    for (let step = 0; queue.head; step++) {
      expect(step).toBeLessThan(5000)
      const fate = fates[step] ?? 'ok'
      const entry = fate === 'hold back' ? undefined : queue.next(1, 0)
      if (entry) {
        queue.sent(entry, 1)
        expect(entry.sequence).toBeLessThan(2 ** 31)
        let code: number = batches[entry.owner]!.refused
          ? KafkaCode.TOPIC_AUTHORIZATION_FAILED
          : KafkaCode.NOT_LEADER_OR_FOLLOWER
        if (!batches[entry.owner]!.refused && fate !== 'not written') {
          code = leader.append(entry.owner, queue.identity.producerEpoch, entry.sequence!, entry.batch.recordCount)
        }
        replies.push([entry, fate === 'reply lost' ? KafkaCode.REQUEST_TIMED_OUT : code])
      } else if (replies.length > 0) {
        const [answered, code] = replies.shift()!
        const outcome =
          code === 0 ? undefined : outcomeOf(new KafkaError(code, 'write'), queue.head === answered, false)
        queue.replied(answered, code === 0, 0)
        if (outcome === 'refused') queue.remove((other) => other === answered)
        mustRestart ||= outcome === 'restart'
      } else if (mustRestart) {
        queue.restart({ ...identity, producerEpoch: queue.identity.producerEpoch + 1 })
        mustRestart = false
      } else queue.resume()
    }
    expect(leader.log).toEqual([...batches.keys()].filter((id) => !batches[id]!.refused))
  })
  await fc.assert(property, { seed: 1, numRuns: 1000 })
})

test('five batches go at once only to one broker, and only soon after an acknowledgement', () => {
  const queue = new PartitionQueue<number>(place, identity)
  for (let id = 0; id < 9; id++) queue.push(batchOf(1), id)
  const sendAll = (broker: number, now: number) => {
    const sent = []
    for (let entry = queue.next(broker, now); entry; entry = queue.next(broker, now)) {
      queue.sent(entry, broker)
      sent.push(entry)
    }
    return sent
  }
  const first = sendAll(1, 0)
  expect(first).toHaveLength(1)
  queue.replied(first[0]!, true, 0)
  const afterIdling = sendAll(1, 3_600_000)
  expect(afterIdling).toHaveLength(1)
  queue.replied(afterIdling[0]!, true, 3_600_000)
  const five = sendAll(1, 3_600_000)
  expect(five.map(({ sequence }) => sequence)).toEqual([2, 3, 4, 5, 6])
  queue.replied(five[0]!, true, 3_600_000)
  expect(sendAll(2, 3_600_000)).toEqual([])
})
