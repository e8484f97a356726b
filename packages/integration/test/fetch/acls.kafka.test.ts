import { setTimeout as sleep } from 'node:timers/promises'
import { AclOperations, AclPermissionTypes, ResourcePatternTypes, ResourceTypes } from '@platformatic/kafka'
import { beforeAll, expect, test } from 'vitest'
import { ClusterClient, startKafka, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { openConsumer, pollUntil, values } from '../consumer/consumers.ts'
import { hasConsumerProtocol } from '../group/members.ts'

let kafka: Awaited<ReturnType<typeof startKafka>>
let client: ClusterClient

beforeAll(async () => {
  kafka = await startKafka({
    properties: {
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'allow.everyone.if.no.acl.found': true,
    },
  })
  client = new ClusterClient(kafka.brokers)
  return () => client.close().finally(() => kafka.stop())
})

/** A consumer that has read a record of a new topic. */
async function reading(properties = {}) {
  const topic = await client.createTopic()
  const consumer = openConsumer({ brokers: kafka.brokers, kafka: { 'enable.auto.commit': false, ...properties } })
  await consumer.subscribe([topic])
  await client.produce(topic, [{ value: 'before' }])
  await pollUntil(consumer, 1)
  return { topic, consumer }
}

/** Returns how to allow it again. */
async function deny(topic: string, operation: number) {
  const denial = {
    resourceType: ResourceTypes.TOPIC,
    resourceName: topic,
    resourcePatternType: ResourcePatternTypes.LITERAL,
    principal: 'User:*',
    host: '*',
    operation,
    permissionType: AclPermissionTypes.DENY,
  }
  // Any ACL on the topic ends the default of allowing everyone.
  const rest = { ...denial, operation: AclOperations.ALL, permissionType: AclPermissionTypes.ALLOW }
  await client.admin.createAcls({ creations: [rest, denial] })
  return () => client.admin.deleteAcls({ filters: [denial] })
}

test('reading goes on by itself once a topic that was denied is allowed again', async () => {
  const { topic, consumer } = await reading()
  const allow = await deny(topic, AclOperations.READ)
  await expect(consumer.poll(30_000)).rejects.toMatchObject({ code: 'HEDDLE_AUTHORIZATION' })
  await allow()
  await until(() => consumer.poll(0).catch(() => undefined))
  await client.produce(topic, [{ value: 'after' }])
  expect(values(await pollUntil(consumer, 1))).toEqual(['after'])
})

test.for(hasConsumerProtocol ? ['classic', 'consumer'] : ['classic'])(
  'a %s member that may no longer describe its topic says so once, and reads on when it may',
  async (protocol) => {
    const { topic, consumer } = await reading({
      'group.protocol': protocol,
      'metadata.max.age.ms': 100,
      'session.timeout.ms': OUTLASTS_STALL_MS,
    })
    await consumer.commitSync()
    const waitingFor = () => consumer.groupMetadata().waitingFor
    // Polls throw while the member still holds partitions whose fetches are refused.
    const poll = (ms = 20) => consumer.poll(ms).catch((error) => void expect(error.code).toBe('HEDDLE_AUTHORIZATION'))
    const allow = await deny(topic, AclOperations.DESCRIBE)
    await until(() => poll().then(() => waitingFor()?.includes(topic)))
    // Spans several metadata replies, and outlasts a session whose heartbeats are refused.
    await sleep(OUTLASTS_STALL_MS + 1000)
    await until(() => poll().then(() => waitingFor()?.includes(topic)))
    expect(waitingFor()).toBe(`Kafka to describe the topic "${topic}": TOPIC_AUTHORIZATION_FAILED (29)`)

    await allow()
    await until(async () => (await poll()) && waitingFor() === undefined)
    await client.produce(topic, [{ value: 'after' }])
    expect(values(await pollUntil(consumer, 1))).toEqual(['after'])
    expect(consumer.logs.filter(({ level, fields }) => level === 'error' && !('partition' in fields))).toMatchObject([
      {
        fields: { topic, code: 'HEDDLE_AUTHORIZATION' },
        message: expect.stringContaining('TOPIC_AUTHORIZATION_FAILED'),
      },
    ])
  },
)
