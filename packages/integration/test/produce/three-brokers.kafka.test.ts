import {
  AclOperations,
  AclPermissionTypes,
  Connection,
  FindCoordinatorKeyTypes,
  ResourcePatternTypes,
  ResourceTypes,
} from '@platformatic/kafka'
import { describeTransactionsV0 } from '@platformatic/kafka/apis'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { ClusterClient, type KafkaCluster, startKafka, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { batches, numbers, startProducer, toEveryPartition, valuesOf } from './harness.ts'

const plainLogin = 'org.apache.kafka.common.security.plain.PlainLoginModule required'

let kafka: KafkaCluster
let client: ClusterClient

beforeAll(async () => {
  kafka = await startKafka({
    nodes: 3,
    listeners: { NAMED: { protocol: 'SASL_PLAINTEXT' } },
    properties: {
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': 'User:ANONYMOUS',
      'sasl.enabled.mechanisms': 'PLAIN',
      'listener.name.named.plain.sasl.jaas.config': `${plainLogin} user_reader="test";`,
      'allow.everyone.if.no.acl.found': true,
      'transactional.id.expiration.ms': OUTLASTS_STALL_MS,
      'transaction.remove.expired.transaction.cleanup.interval.ms': 500,
    },
  })
  client = new ClusterClient(kafka.brokers)
})

afterAll(async () => {
  await client?.close()
  await kafka?.stop()
})

const nobody = (groupId: string) => ({ groupId, generation: -1, memberId: '', instanceId: null })

const coordinatorOf = async (id: string) =>
  (await client.admin.findCoordinator({ keyType: FindCoordinatorKeyTypes.TRANSACTION, keys: [id] }))[0]!

async function untilExpired(id: string) {
  const { host, port } = await coordinatorOf(id)
  const connection = new Connection('rig')
  await connection.connect(host, port)
  const isNotFound = (error) => error.findBy('apiId', 'TRANSACTIONAL_ID_NOT_FOUND')
  const expired = () => describeTransactionsV0.api.async(connection, [id]).then(() => false, isNotFound)
  await until(expired, { intervalMs: 100 }).finally(() => connection.close())
}

test('a topic that the producer may not write to is a coded error, and other topics go on', async (t) => {
  const [closed, open] = await Promise.all([client.createTopic(), client.createTopic()])
  const readOnly = {
    resourceType: ResourceTypes.TOPIC,
    resourceName: closed,
    resourcePatternType: ResourcePatternTypes.LITERAL,
    principal: 'User:*',
    host: '*',
    operation: AclOperations.READ,
    permissionType: AclPermissionTypes.ALLOW,
  }
  await client.admin.createAcls({ creations: [readOnly] })
  for (const transactionalId of [undefined, 'refused']) {
    const producer = startProducer(t, {
      brokers: kafka.listener('NAMED'),
      transactionalId,
      'security.protocol': 'SASL_PLAINTEXT',
      'sasl.mechanism': 'PLAIN',
      'sasl.jaas.config': `${plainLogin} username="reader" password="test";`,
    })
    const refusal = await until(() => producer.send(batches(closed, ['x'])).catch((error) => error))
    expect(refusal).toMatchObject({ code: 'HEDDLE_AUTHORIZATION', message: expect.stringContaining(closed) })
    if (transactionalId) await producer.abortTransaction()
    await producer.send(batches(open, ['y']))
  }
})

test('a producer whose transactional id expired while it was idle aborts and goes on', async (t) => {
  const topic = await client.createTopic()
  const producer = startProducer(t, { brokers: kafka.brokers, 'transactional.id': 'idle' })
  await producer.send(batches(topic, ['before']))
  await producer.commitTransaction([], nobody('idle'))
  await untilExpired('idle')
  await expect(producer.send(batches(topic, ['refused']))).rejects.toMatchObject({ code: 'HEDDLE_TRANSACTION_ABORTED' })
  await producer.abortTransaction()
  await producer.send(batches(topic, ['after']))
  await producer.commitTransaction([], nobody('idle'))
  await until(async () => (await valuesOf(topic, client)).length > 1)
  expect(await valuesOf(topic, client)).toEqual(['before', 'after'])
})

test('killing a leader and transaction coordinator under load loses, repeats and reorders nothing', {
  timeout: 180_000,
}, async (t) => {
  const [plainTopic, atomicTopic] = await Promise.all([client.createTopic(3), client.createTopic(3)])
  const plain = startProducer(t, { brokers: kafka.brokers })
  const atomic = startProducer(t, { brokers: kafka.brokers, transactionalId: 'load', 'transaction.timeout.ms': 60_000 })
  const coordinator = await coordinatorOf('load')
  expect((await client.partitions(plainTopic)).map(({ leader }) => leader)).toContain(coordinator.nodeId)
  let killed: Promise<void> | undefined
  for (let round = 0; round < 12; round++) {
    const sends = numbers(20, round * 20).flatMap((value) => [
      plain.send(toEveryPartition(plainTopic, 3, [value])),
      atomic.send(toEveryPartition(atomicTopic, 3, [value])),
    ])
    if (round === 5) killed = sends[8]!.then(() => kafka.node(coordinator.nodeId).kill())
    const offsets = [{ topic: plainTopic, partition: 0, offset: BigInt(round) }]
    await Promise.all([...sends, atomic.commitTransaction(offsets, nobody('load'))])
  }
  await killed
  await using survivors = new ClusterClient(kafka.nodes.filter(({ running }) => running).map(({ address }) => address))
  const expected = [...numbers(240), ...numbers(240), ...numbers(240)]
  expect(await valuesOf(plainTopic, survivors)).toEqual(expected)
  await until(async () => (await valuesOf(atomicTopic, survivors)).length >= expected.length)
  expect(await valuesOf(atomicTopic, survivors)).toEqual(expected)
})
