import { splitList } from './property-types.ts'

/** librdkafka's names for properties that Heddle knows by Java's. */
export const propertyAliases = {
  'metadata.broker.list': 'bootstrap.servers',
  'fetch.wait.max.ms': 'fetch.max.wait.ms',
  'fetch.message.max.bytes': 'max.partition.fetch.bytes',
  'compression.codec': 'compression.type',
  'message.max.bytes': 'max.request.size',
  'topic.auto.offset.reset': 'auto.offset.reset',
  'sasl.mechanisms': 'sasl.mechanism',
} as const

/** Well-known properties of the Java client, librdkafka and Confluent's tools that mean nothing here, by reason. */
export const ignoredProperties: readonly { reason: string; names: readonly string[] }[] = [
  {
    reason: 'Java classes cannot be loaded; use the options `key`, `value` and `interceptors`',
    names: splitList(`key.deserializer value.deserializer key.serializer value.serializer interceptor.classes
      key.deserializer.encoding value.deserializer.encoding deserializer.encoding`),
  },
  {
    reason: 'Heddle always writes idempotently with acks=all, and batches and partitions outputs itself',
    names: splitList(`acks request.required.acks enable.idempotence enable.gapless.guarantee retries
      message.send.max.retries linger.ms batch.size batch.num.messages buffer.memory max.block.ms message.timeout.ms
      max.in.flight max.in.flight.requests.per.connection metadata.max.idle.ms compression.level
      compression.gzip.level compression.lz4.level compression.zstd.level
      partitioner partitioner.* queue.buffering.* delivery.report.only.error sticky.partitioning.linger.ms`),
  },
  {
    reason: 'Heddle buffers by `maxBufferedBytes` and tracks offsets itself',
    names: splitList(`queued.* fetch.queue.backoff.ms fetch.error.backoff.ms receive.message.max.bytes
      message.copy.max.bytes enable.auto.offset.store enable.partition.eof auto.commit.enable offset.store.*
      consume.callback.max.messages js.consumer.* go.* dotnet.*`),
  },
  {
    reason: 'Heddle manages its sockets, metadata and protocol versions itself',
    names: splitList(`client.dns.lookup send.buffer.bytes receive.buffer.bytes socket.timeout.ms socket.max.fails
      socket.send.* socket.receive.* socket.keepalive.* socket.nagle.* socket.blocking.*
      socket.connection.setup.timeout.max.ms broker.address.*
      api.version.* broker.version.fallback topic.metadata.* topic.blacklist coordinator.query.interval.ms
      reconnect.backoff.jitter.ms metadata.recovery.rebootstrap.trigger.ms group.protocol.type builtin.features
      internal.* client.software.*`),
  },
  {
    reason: 'Heddle reports through its logger, `status()` and OpenTelemetry',
    names: splitList(`metric.reporters metrics.* enable.metrics.push auto.include.jmx.reporter statistics.interval.ms
      debug log_level log.* plugin.library.paths confluent.*`),
  },
  {
    reason: "a schema registry is set up in the handler's deserializer",
    names: splitList(`schema.registry.* basic.auth.* bearer.auth.* specific.avro.reader specific.protobuf.*
      auto.register.schemas use.latest.version key.subject.name.strategy value.subject.name.strategy`),
  },
  {
    reason: 'Heddle renews credentials when the broker asks for them',
    names: splitList(
      'sasl.login.refresh.* sasl.login.retry.* sasl.login.connect.timeout.ms sasl.login.read.timeout.ms',
    ),
  },
  { reason: 'it belongs to another kind of application', names: splitList('application.id zookeeper.* spring.*') },
]

/** Why a property that Heddle does not honour can be ignored, if it is a well-known one. */
export function reasonToIgnore(name: string): string | undefined {
  const matches = (pattern: string): boolean =>
    pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern
  return ignoredProperties.find(({ names }) => names.some(matches))?.reason
}
