import { fileURLToPath } from 'node:url'
import { afterAll, inject, onTestFinished } from 'vitest'
import { Child, type ChildOptions } from './child.ts'
import { ClusterClient } from './cluster-client.ts'
import type {} from './kafka/global-setup.ts'
import { FaultProxy } from './proxy/fault-proxy.ts'

export { Child, run } from './child.ts'
export { ClusterClient, type TestRecord } from './cluster-client.ts'
export { freePort } from './free-port.ts'
export { type KafkaCluster, startKafka } from './kafka/cluster.ts'
export { runJava, startJava } from './kafka/java.ts'
export { FaultProxy } from './proxy/fault-proxy.ts'
export { until } from './until.ts'

const kafkaBrokers = inject('kafkaBrokers')
const embedded = kafkaBrokers ? undefined : await (await import('@heddle/testing')).startBroker()

/** The broker under this test file: Apache Kafka, shared with other files, or an embedded broker of its own. */
class Rig extends ClusterClient {
  readonly kind: 'embedded' | 'kafka' = embedded ? 'embedded' : 'kafka'
  /** For its fault hooks, in `*.embedded.test.ts`. */
  readonly embedded = embedded
}

export const rig: Rig = new Rig(kafkaBrokers ?? embedded!.brokers)

afterAll(async () => {
  await rig.close()
  await embedded?.close()
})

/** A test's context. Concurrent tests pass theirs, because vitest cannot tell which of them is calling. */
interface Scope {
  onTestFinished(cleanUp: () => Promise<void>): void
}

type ScopedOptions = ChildOptions & { test?: Scope }

/** Starts a process that is killed when the test ends. */
export function startChild(
  command: string,
  args: readonly string[] = [],
  { test = { onTestFinished }, ...options }: ScopedOptions = {},
): Child {
  const child = new Child(command, args, options)
  test.onTestFinished(async () => void (await child.kill()))
  return child
}

/** The same for a script, on the Node that runs the tests. */
export function startNode(script: string | URL, args: readonly string[] = [], options?: ScopedOptions): Child {
  return startChild(process.execPath, [script instanceof URL ? fileURLToPath(script) : script, ...args], options)
}

/** Starts a fault proxy that is closed when the test ends. */
export async function startProxy({
  brokers = rig.brokers,
  latencyMs,
  test = { onTestFinished },
}: {
  brokers?: string[]
  latencyMs?: number
  test?: Scope
} = {}): Promise<FaultProxy> {
  const proxy = await FaultProxy.start(brokers, { latencyMs })
  test.onTestFinished(() => proxy.close())
  return proxy
}
