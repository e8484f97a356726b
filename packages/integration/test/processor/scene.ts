import { receiveMessageOnPort } from 'node:worker_threads'
import { RecordHeaders } from '@heddle/core/records/record-headers'
import { createProcessor, readDeadLetterHeaders } from 'heddle'
import { expect } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { single } from './scripted.ts'

export const range = (count, from = 0) => Array.from({ length: count }, (_, i) => from + i)

/** A topic, a group, and members that run the scripted handlers on it. All is cleaned up when the test ends. */
export async function scene(test, partitions = 1, topicConfig = {}) {
  const topic = await rig.createTopic(partitions, topicConfig)
  const groupId = rig.name('group')
  // Cell 0 numbers the events; the others are gates.
  const cells = new Int32Array(new SharedArrayBuffer(64))
  const channel = new BroadcastChannel(groupId)
  const events = []
  const logs = []
  const members = []
  channel.onmessage = ({ data }) => events.push(data)
  const log = (level) => (fields, message) => logs.push({ level, message, ...fields })
  const logger = { debug: log('debug'), info: log('info'), warn: log('warn'), error: log('error') }
  const open = (gate) => Atomics.store(cells, gate, 1)
  test.onTestFinished(async () => {
    for (const gate of range(15, 1)) open(gate)
    await Promise.allSettled(members.map((member) => member.stop()))
    channel.close()
  })

  const create = ({ choices, ...options } = {}) => {
    const processor = createProcessor({
      brokers: rig.brokers,
      groupId,
      topics: [topic],
      handler: single,
      handlerConfig: { channel: groupId, cells, member: members.length, choices },
      threads: 2,
      logger,
      ...options,
      retry: { initialDelayMs: 5, maxDelayMs: 50, ...options.retry },
      kafka: { 'heartbeat.interval.ms': 100, 'session.timeout.ms': 15_000, ...options.kafka },
    })
    members.push(processor)
    return processor
  }
  /** Empties the channel first, so that no event is still on its way once its effects can be seen. */
  function of(...types) {
    for (let got = receiveMessageOnPort(channel); got; got = receiveMessageOnPort(channel)) events.push(got.message)
    return events.filter(({ type }) => types.includes(type)).sort((a, b) => a.seq - b.seq)
  }

  return {
    topic,
    groupId,
    logs,
    open,
    create,
    of,
    offsets: (type, partition = 0) => of(type).flatMap((event) => (event.partition === partition ? event.offset : [])),
    committed: () => rig.committed(groupId, topic),
    /** A transaction's offsets show only once its markers are written, which is just after its commit returns. */
    async committedStably() {
      const topics = [{ name: topic, partitionIndexes: range(partitions) }]
      await rig.admin.listConsumerGroupOffsets({ groups: [{ groupId, topics }], requireStable: true })
      return rig.committed(groupId, topic)
    },
    waitForCommit: (offsets) =>
      until(async () => String(await rig.committed(groupId, topic)) === String(offsets), {
        what: `commits ${offsets}`,
      }),
    waitFor: (type, count) => until(() => of(type).length >= count, { what: `${count} ${type} events` }),
    /** Each step is a record's value; its `key` and `partition` place the record. */
    produce: (steps, options) =>
      rig.produce(
        topic,
        steps.map(({ key, partition = 0, raw, ...step }) => ({ key, partition, value: raw ?? JSON.stringify(step) })),
        options,
      ),
    async start(options) {
      const processor = create(options)
      await processor.start()
      return processor
    },
    async runToEnd(options) {
      const processor = create(options)
      await processor.run({ untilEnd: true })
      return processor
    },
    /** No lane had two records running at once, and each lane's records succeeded once each, in offset order. */
    expectLanesInOrder(laneOf = (event) => event.partition) {
      const steps = of('enter', 'done', 'threw')
      for (const lane of Map.groupBy(steps, laneOf).values()) {
        const overlap = lane.find((event, i) => (event.type === 'enter') !== (i % 2 === 0))
        expect(overlap).toBeUndefined()
        const done = lane.filter((event) => event.type === 'done')
        expect(done.find((event, i) => i > 0 && event.offset <= done[i - 1].offset)).toBeUndefined()
      }
    },
    mostInFlight() {
      let now = 0
      const steps = of('enter', 'done', 'threw')
      return steps.reduce((most, { type }) => Math.max(most, type === 'enter' ? ++now : --now), 0)
    },
  }
}

export const readJson = async (topic) => (await rig.readTopic(topic)).map(({ value }) => JSON.parse(value))

export const lettersIn = async (topic) =>
  (await rig.readTopic(topic)).map(({ headers }) => readDeadLetterHeaders(new RecordHeaders(headers)))

export const keyLane = (event) => `${event.partition}/${JSON.stringify(event.key)}`
