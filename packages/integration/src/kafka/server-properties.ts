export type Properties = Record<string, string | number | boolean>

export interface Listener {
  protocol: 'PLAINTEXT' | 'SSL' | 'SASL_PLAINTEXT' | 'SASL_SSL'
  /** The name that clients are told to use, which must resolve to 127.0.0.1. */
  advertisedHost?: string
}

export interface NodeLayout {
  id: number
  logDirectory: string
  controllerPort: number
  /** By listener name. PLAINTEXT is always there. */
  listeners: Record<string, Listener & { port: number }>
}

/** Short timers and few threads. */
export const TEST_PROPERTIES: Properties = {
  'group.min.session.timeout.ms': 1000,
  'group.consumer.min.session.timeout.ms': 1000,
  'group.consumer.session.timeout.ms': 6000,
  'group.consumer.min.heartbeat.interval.ms': 100,
  'group.consumer.heartbeat.interval.ms': 300,
  'transaction.abort.timed.out.transaction.cleanup.interval.ms': 500,
  'log.initial.task.delay.ms': 100,
  'log.retention.check.interval.ms': 1000,
  'log.cleaner.backoff.ms': 1000,
  'log.cleaner.dedupe.buffer.size': 8 * 2 ** 20,
  'log.index.size.max.bytes': 2 ** 18,
  'num.network.threads': 2,
  'num.io.threads': 4,
  'background.threads': 2,
}

export function listenerAddress({ advertisedHost = '127.0.0.1', port }: Listener & { port: number }): string {
  return `${advertisedHost}:${port}`
}

export function serverProperties(node: NodeLayout, cluster: readonly NodeLayout[], extra: Properties): string {
  const listeners = Object.entries(node.listeners)
  const replicas = Math.min(cluster.length, 3)
  const properties: Properties = {
    'process.roles': 'broker,controller',
    'node.id': node.id,
    'log.dirs': node.logDirectory,
    'controller.quorum.voters': cluster.map(({ id, controllerPort }) => `${id}@127.0.0.1:${controllerPort}`).join(),
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'PLAINTEXT',
    listeners: `CONTROLLER://127.0.0.1:${node.controllerPort},${listeners.map(([name, { port }]) => `${name}://127.0.0.1:${port}`)}`,
    'advertised.listeners': listeners.map(([name, listener]) => `${name}://${listenerAddress(listener)}`).join(),
    'listener.security.protocol.map': `CONTROLLER:PLAINTEXT,${listeners.map(([name, { protocol }]) => `${name}:${protocol}`)}`,
    'auto.create.topics.enable': false,
    'log.retention.ms': -1, // records with old timestamps must stay
    'group.initial.rebalance.delay.ms': 0,
    'default.replication.factor': replicas,
    'min.insync.replicas': Math.min(replicas, 2),
    'offsets.topic.num.partitions': 3,
    'offsets.topic.replication.factor': replicas,
    'transaction.state.log.num.partitions': 3,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': Math.min(replicas, 2),
    // A killed node keeps its partitions, and cannot register again, until its session ends.
    ...(replicas > 1 && { 'broker.heartbeat.interval.ms': 500, 'broker.session.timeout.ms': 4000 }),
    ...extra,
  }
  return Object.entries(properties)
    .map(([name, value]) => `${name}=${String(value).replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}\n`)
    .join('')
}
