import type { Cluster } from '@heddle/core/cluster/cluster'
import { KafkaCode, KafkaError } from '@heddle/core/cluster/kafka-error'
import { describeConfigsV4 } from '@platformatic/kafka/apis'

const TOPIC_RESOURCE = 2

/** A topic's `cleanup.policy`, or undefined if this client may not see it. */
export function cleanupPolicy(cluster: Cluster, topic: string): Promise<string | undefined> {
  const action = `read the settings of topic "${topic}"`
  return cluster.retry(action, async (signal) => {
    const { results } = await cluster.requestAny(
      [describeConfigsV4.api],
      [[{ resourceType: TOPIC_RESOURCE, resourceName: topic, configurationKeys: ['cleanup.policy'] }]],
      signal,
    )
    const { errorCode, errorMessage, configs } = results[0]!
    if (errorCode === KafkaCode.TOPIC_AUTHORIZATION_FAILED) return undefined
    if (errorCode !== KafkaCode.NONE) throw new KafkaError(errorCode, action, errorMessage)
    return configs[0]?.value ?? undefined
  })
}
