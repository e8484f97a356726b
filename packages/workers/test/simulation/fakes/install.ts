import { vi } from 'vitest'

vi.mock('@heddle/core/source/chunk-source', async () => ({
  ChunkSource: (await import('./fake-source.ts')).FakeSource,
}))
vi.mock('@heddle/core/cluster/cluster', async () => ({ Cluster: (await import('./fake-producer.ts')).FakeCluster }))
vi.mock('@heddle/core/produce/producer', async () => ({ Producer: (await import('./fake-producer.ts')).FakeProducer }))
vi.mock('../../../src/pool/worker-thread.ts', () => import('./fake-thread.ts'))
vi.mock('node:timers/promises', async () => ({ setTimeout: (await import('../time/virtual-time.ts')).delay }))
vi.mock('node:worker_threads', async (original) => ({
  ...(await original()),
  receiveMessageOnPort: (await import('./fake-port.ts')).receiveMessageOnPort,
}))
vi.mock('node:crypto', async (original) => ({
  ...(await original()),
  randomInt: (below: number) => Math.floor(Math.random() * below),
}))
