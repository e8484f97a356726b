import { createProcessor } from 'heddle'
import { expect, test, vi } from 'vitest'
import { startStandIn } from '../../../core/test/registry/stand-in.ts'
import { rig, until } from '../../src/rig.ts'
import { createTopics } from '../examples/example.ts'
import { valuesOf } from '../produce/harness.ts'

test('on threads, a registry outage dead-letters nothing, and only the badly framed record is given up', async (t) => {
  const registry = await startStandIn({ 'schemas/ids/1': { schema: '"string"' } })
  registry.override = (_, response) => response.writeHead(503).end()
  vi.stubEnv('TEST_REGISTRY_URL', registry.url)
  t.onTestFinished(() => void vi.unstubAllEnvs())
  const { topic, groupId } = await createTopics(1, '.out', '.dlt')
  const framed = (letter: string) => ({ value: `\0\0\0\0\x01\x02${letter}` })
  await rig.produce(topic, [framed('a'), 'no framing', framed('b')])

  const processor = createProcessor({
    brokers: rig.brokers,
    groupId,
    topics: [topic],
    handler: new URL('./handler.ts', import.meta.url),
    threads: 1,
    retry: { maxAttempts: 1, initialDelayMs: 20 },
    deadLetter: { topic: `${topic}.dlt` },
    logger: { debug() {}, info() {}, warn() {}, error() {} },
  })
  t.onTestFinished(() => processor.stop())
  await processor.start()
  await until(() => processor.status().totals.retries > 3)
  expect(processor.status().totals).toMatchObject({ handled: 0, deadLetters: 0 })

  registry.override = undefined
  await rig.caughtUp(groupId, topic)
  expect(await valuesOf(`${topic}.out`)).toEqual(['a', 'b'])
  expect(await valuesOf(`${topic}.dlt`)).toEqual(['no framing'])
})
