import { Reader } from '@platformatic/kafka'
import { expect, type TestContext, test } from 'vitest'
import { rig, startProxy, until } from '../../src/rig.ts'
import { newGroup } from './members.ts'

/** The bytes that follow the fields of version 0 in what a member offers for `assignor` when it joins. */
async function laterFields(test: TestContext, assignor: string, kafka = {}) {
  const proxy = await startProxy({ test })
  const joins = proxy.record('JoinGroup')
  const group = await newGroup(test, 1)
  await group.join({ brokers: proxy.brokers, kafka })
  const { frame } = await until(() => joins[0])
  const name = Buffer.concat([Buffer.of(assignor.length + 1), Buffer.from(assignor)])
  const reader = Reader.from(Reader.from(frame.subarray(frame.indexOf(name) + name.length)).readBytes())
  reader.readInt16()
  expect(reader.readArray(() => reader.readString(false), false, false)).toEqual([group.topic])
  reader.readBytes(false)
  return reader.buffer.slice(reader.position)
}

test.concurrent.for(['range', 'roundrobin'])(
  'a subscription for %s ends with its user data, as a kafka-go leader demands',
  async (assignor, test) => {
    expect(await laterFields(test, assignor)).toHaveLength(0)
  },
)

test.concurrent('a member with a rack tells it to the leader, whose range assignor may use it', async (test) => {
  expect(String(await laterFields(test, 'range', { 'client.rack': 'north' }))).toContain('north')
})

test.concurrent('a static follower that restarts with another topic gets it under range', async (test) => {
  const group = await newGroup(test, 2, { kafka: { 'partition.assignment.strategy': ['range'] } })
  const otherTopic = await rig.createTopic(3)
  const kafka = { 'group.instance.id': 'follower', 'session.timeout.ms': 30_000 }
  const leader = await group.join()
  await group.shared([leader])
  const follower = await group.join({ kafka })
  await group.shared([leader, follower])
  await follower.stop()
  const restarted = await group.join({ kafka, topics: [otherTopic] })
  await group.shared([restarted], 3)
  await group.shared([leader])
})
