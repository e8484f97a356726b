import { AclOperations, AclPermissionTypes, ResourcePatternTypes, ResourceTypes } from '@platformatic/kafka'
import { expect, onTestFinished, test } from 'vitest'
import { ClusterClient, startKafka, until } from '../../src/rig.ts'
import { openConsumer, pollUntil, values } from '../consumer/consumers.ts'

test('reading goes on by itself once a topic that was denied is allowed again', async () => {
  const kafka = await startKafka({
    properties: {
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'allow.everyone.if.no.acl.found': true,
    },
  })
  const client = new ClusterClient(kafka.brokers)
  onTestFinished(() => client.close().finally(() => kafka.stop()))
  const topic = await client.createTopic()
  const consumer = openConsumer({ brokers: kafka.brokers, kafka: { 'enable.auto.commit': false } })
  await consumer.subscribe([topic])
  await client.produce(topic, [{ value: 'before' }])
  await pollUntil(consumer, 1)

  const denial = {
    resourceType: ResourceTypes.TOPIC,
    resourceName: topic,
    resourcePatternType: ResourcePatternTypes.LITERAL,
    principal: 'User:*',
    host: '*',
    operation: AclOperations.READ,
    permissionType: AclPermissionTypes.DENY,
  }
  // Any ACL on the topic ends the default of allowing everyone.
  const rest = { ...denial, operation: AclOperations.ALL, permissionType: AclPermissionTypes.ALLOW }
  await client.admin.createAcls({ creations: [rest, denial] })
  await expect(consumer.poll(30_000)).rejects.toMatchObject({ code: 'HEDDLE_AUTHORIZATION' })
  await client.admin.deleteAcls({ filters: [denial] })
  await until(() => consumer.poll(0).catch(() => undefined))
  await client.produce(topic, [{ value: 'after' }])
  expect(values(await pollUntil(consumer, 1))).toEqual(['after'])
})
