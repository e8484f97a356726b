import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createProcessor } from 'heddle'
import { afterAll, describe, expect, test } from 'vitest'
import { rig } from '../../src/rig.ts'
import { scene } from './scene.ts'
import { single } from './scripted.ts'

const folder = mkdtempSync(join(tmpdir(), 'heddle-handlers-'))
afterAll(() => rmSync(folder, { recursive: true }))

function file(name, source) {
  writeFileSync(join(folder, name), source)
  return join(folder, name)
}

const valid = { brokers: ['127.0.0.1:9092'], groupId: 'g', topics: ['t'], handler: single }

test.for([
  [{ concurency: 5 }, "Did you mean 'concurrency'?"],
  [{ retry: { maxAttempt: 5 } }, "Did you mean 'maxAttempts'?"],
  [{ rebalance: { onPartitionsAsigned() {} } }, 'onPartitionsAsigned'],
  [{ ordering: 'keys' }, '"partition"|"key"|"none"'],
  [{ groupId: undefined }, 'No group'],
  [{ handler: undefined }, 'No handler'],
  [{ handler: './orders.ts' }, 'absolute path'],
  [{ handler: { handel() {} } }, 'either handle or handleBatch'],
  [{ handler: { handle() {}, onErorr() {} } }, 'onErorr'],
  [{ handler: { handle() {} }, threads: 2 }, 'defineHandler'],
  [{ handlerConfig: { db: { connect: () => 'hunter2' } } }, '`handlerConfig.db.connect` cannot be cloned'],
  [{ deadLetter: { topic: 't' } }, 'dead-letter topic'],
  [{ topics: /t.*/, deadLetter: { topic: 't.dlt' } }, 'dead-letter topic'],
  [{ topics: /^t/, deadLetter: { topic: 't.dlt' } }, 'dead-letter topic'],
  [{ topics: /dlt$/, deadLetter: { topic: 't.dlt' } }, 'dead-letter topic'],
  [{ delivery: 'exactly-once', output: { brokers: ['127.0.0.1:9093'] } }, 'one cluster'],
  [{ output: {} }, 'In `output`: No broker'],
  [{ preload: ['./nowhere.js'] }, 'was not found'],
])('the options %o are refused at once, by name', ([options, message]) => {
  const error = {
    code: expect.stringMatching(/^HEDDLE_INVALID_(OPTION|HANDLER)$/),
    message: expect.stringContaining(message),
  }
  expect(() => createProcessor({ ...valid, ...options })).toThrow(expect.objectContaining(error))
})

describe.concurrent('a start that cannot work fails with a code, and commits nothing', () => {
  const heddle = JSON.stringify(new URL('../../../public/src/index.ts', import.meta.url).href)

  test.for([
    ['a missing file', join(folder, 'absent.ts'), 'HEDDLE_INVALID_HANDLER', 'does not exist'],
    ['a file that throws', file('throws.mjs', 'throw new Error("no licence")'), 'HEDDLE_INVALID_HANDLER', 'no licence'],
    ['a file with no handler', file('empty.mjs', 'export const a = 1'), 'HEDDLE_INVALID_HANDLER', 'default export'],
    ['a file that exits', file('exits.mjs', 'process.exit(3)'), 'HEDDLE_THREAD_DIED', 'code 3'],
    [
      'a bundle',
      file('bundle.mjs', `import { createProcessor } from ${heddle}; createProcessor({})`),
      'HEDDLE_INVALID_HANDLER',
      'inside one of',
    ],
    [
      'a failing setup',
      file('setup.mjs', 'export default { setup() { throw new Error("db is down") }, handle() {} }'),
      'HEDDLE_SETUP_FAILED',
      'db is down',
    ],
  ])('%s', async ([, handler, code, message], t) => {
    const s = await scene(t)
    await s.produce([{}])
    await expect(s.start({ handler, threads: 1 })).rejects.toMatchObject({
      code,
      message: expect.stringContaining(message),
    })
    expect(await s.committed()).toEqual([-1n])
  })

  test('a setup that never ends', async (t) => {
    const s = await scene(t)
    const handler = { setup: () => new Promise(() => {}), handle() {} }
    await expect(s.start({ handler, threads: 0, setupTimeoutMs: 100 })).rejects.toMatchObject({
      code: 'HEDDLE_SETUP_FAILED',
    })
  })

  test('an onPartitionsAssigned that throws', async (t) => {
    const s = await scene(t)
    await s.produce([{}])
    const rebalance = { onPartitionsAssigned: () => Promise.reject(new Error('no stored offsets')) }
    await expect(s.start({ threads: 0, rebalance })).rejects.toMatchObject({ code: 'HEDDLE_CALLBACK_FAILED' })
    expect(s.of('enter')).toEqual([])
    expect(await s.committed()).toEqual([-1n])
  })

  test('a missing topic, unless waitForTopics is set', async (t) => {
    const s = await scene(t)
    const topic = rig.name('later')
    await expect(s.start({ threads: 0, topics: [topic] })).rejects.toMatchObject({ code: 'HEDDLE_UNKNOWN_TOPIC' })
    await s.start({ threads: 0, topics: [topic], waitForTopics: true })
    await rig.createTopic(1, {}, topic)
    await rig.produce(topic, ['{}'])
    await s.waitFor('done', 1)
  })
})

test('a seek to an offset that Kafka cannot hold is refused', async (t) => {
  const s = await scene(t)
  const processor = await s.start({ threads: 0 })
  const seek = processor.seek({ topic: s.topic, partition: 0 }, 2n ** 63n)
  await expect(seek).rejects.toMatchObject({ code: 'HEDDLE_INVALID_OPTION' })
})
