import { api, operationsNotAsked } from './api.ts'
import {
  array,
  boolean,
  int8,
  int16,
  int32,
  list,
  nullableArray,
  nullableString,
  string,
  struct,
  uuid,
} from './field.ts'

const TOPIC_CONFIG_SOURCE = 1
const config = {
  name: string,
  value: nullableString,
  readOnly: boolean,
  source: int8.or(TOPIC_CONFIG_SOURCE),
  isSensitive: boolean,
}

export const clusterApis = {
  Metadata: api({
    key: 3,
    versions: [0, 12],
    flexible: 9,
    request: {
      topics: nullableArray(struct({ topicId: uuid.since(10), name: nullableString })),
      allowAutoTopicCreation: boolean.since(4).or(true),
      includeClusterOperations: boolean.since(8).until(10),
      includeTopicOperations: boolean.since(8),
    },
    reply: {
      throttleTimeMs: int32.since(3),
      brokers: list({ nodeId: int32, host: string, port: int32, rack: nullableString.since(1) }),
      clusterId: nullableString.since(2),
      controllerId: int32.since(1).or(-1),
      topics: list({
        errorCode: int16,
        name: nullableString,
        topicId: uuid.since(10),
        isInternal: boolean.since(1),
        partitions: list({
          errorCode: int16,
          partition: int32,
          leader: int32,
          leaderEpoch: int32.since(7),
          replicas: array(int32),
          inSyncReplicas: array(int32),
          offlineReplicas: array(int32).since(5),
        }),
        authorizedOperations: operationsNotAsked.since(8),
      }),
      authorizedOperations: operationsNotAsked.since(8).until(10),
    },
  }),
  SaslHandshake: api({
    key: 17,
    versions: [0, 1],
    flexible: Number.POSITIVE_INFINITY,
    request: { mechanism: string },
    reply: { errorCode: int16, mechanisms: array(string) },
  }),
  ApiVersions: api({
    key: 18,
    versions: [0, 4],
    flexible: 3,
    request: { softwareName: string.since(3), softwareVersion: string.since(3) },
    reply: {
      errorCode: int16,
      apis: list({ key: int16, minVersion: int16, maxVersion: int16 }),
      throttleTimeMs: int32.since(1),
    },
  }),
  CreateTopics: api({
    key: 19,
    versions: [2, 7],
    flexible: 5,
    request: {
      topics: list({
        name: string,
        partitionCount: int32,
        replicationFactor: int16,
        assignments: list({ partition: int32, replicas: array(int32) }),
        configs: list({ name: string, value: string }),
      }),
      timeoutMs: int32,
      validateOnly: boolean,
    },
    reply: {
      throttleTimeMs: int32,
      topics: list({
        name: string,
        topicId: uuid.since(7),
        errorCode: int16,
        errorMessage: nullableString,
        partitionCount: int32.since(5).or(-1),
        replicationFactor: int16.since(5).or(-1),
        configs: list(config).since(5),
      }),
    },
  }),
  DeleteTopics: api({
    key: 20,
    versions: [1, 6],
    flexible: 4,
    request: {
      topics: list({ name: nullableString, topicId: uuid }).since(6),
      names: array(string).until(5),
      timeoutMs: int32,
    },
    reply: {
      throttleTimeMs: int32,
      topics: list({
        name: nullableString,
        topicId: uuid.since(6),
        errorCode: int16,
        errorMessage: nullableString.since(5),
      }),
    },
  }),
  DescribeConfigs: api({
    key: 32,
    versions: [1, 4],
    flexible: 4,
    request: {
      resources: list({ type: int8, name: string, keys: array(string) }),
      includeSynonyms: boolean,
      includeDocumentation: boolean.since(3),
    },
    reply: {
      throttleTimeMs: int32,
      resources: list({
        errorCode: int16,
        errorMessage: nullableString,
        type: int8,
        name: string,
        configs: list({
          ...config,
          synonyms: list({ name: string, value: nullableString, source: int8 }),
          type: int8.since(3),
          documentation: nullableString.since(3),
        }),
      }),
    },
  }),
  CreatePartitions: api({
    key: 37,
    versions: [0, 3],
    flexible: 2,
    request: {
      topics: list({ name: string, partitionCount: int32, assignments: list({ replicas: array(int32) }) }),
      timeoutMs: int32,
      validateOnly: boolean,
    },
    reply: { throttleTimeMs: int32, topics: list({ name: string, errorCode: int16, errorMessage: nullableString }) },
  }),
}
