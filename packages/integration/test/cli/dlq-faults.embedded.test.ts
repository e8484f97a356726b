import { demoCommand } from '@heddle/cli/demo/demo-command'
import { listCommand } from '@heddle/cli/dlq/list-command'
import { replayCommand } from '@heddle/cli/dlq/replay-command'
import { startBroker } from '@heddle/testing'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { startChild, startNode } from '../../src/rig.ts'
import { heddle, mainFile } from './heddle.ts'

/** Each partition of `orders.dlt` holds `perPartition` dead letters from `orders`. */
async function setUp({ perPartition = 2, ...options } = {}) {
  const broker = await startBroker({ topics: { orders: 1, 'orders.dlt': 2 }, ...options })
  onTestFinished(() => broker.close())
  const headers = { 'kafka_dlt-original-topic': 'orders' }
  for (const partition of [0, 1])
    broker.produce('orders.dlt', Array(perPartition).fill({ partition, value: 'v', headers }))

  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
  onTestFinished(() => write.mockRestore())
  const ctrlC = new AbortController()
  const common = { brokers: broker.brokers, topic: 'orders.dlt', json: true }
  const replay = async (flags = {}) => {
    await replayCommand({ ...common, ...flags }, ctrlC.signal)
    return JSON.parse(write.mock.lastCall[0])
  }
  return { broker, ctrlC, replay, list: (flags) => listCommand({ ...common, ...flags }) }
}

const fetchOf = (wanted) => ({
  api: 'Fetch',
  when: ({ request }) =>
    request.topics.some(({ partitions }) => partitions.some(({ partition }) => partition === wanted)),
})

describe('Ctrl-C', { timeout: 10_000 }, () => {
  test.for([
    ['the first contact', 'Metadata'],
    ['a topic’s description', { api: 'Metadata', when: ({ request }) => request.topics.length > 0 }],
    ['offsets', 'ListOffsets'],
    ['more dead letters', fetchOf(1)],
  ])('ends a replay that waits for %s, and nothing more is sent', async ([, match]) => {
    const { broker, ctrlC, replay } = await setUp()
    const held = broker.faults.hold(match)
    const replaying = replay()
    await held.reached()
    ctrlC.abort()
    expect(await replaying).toMatchObject({ replayed: 0, failed: [], interrupted: true })
    expect(await broker.read('orders')).toEqual([])
  })

  test('ends a replay that waits for its ledger’s settings', async () => {
    const { broker, ctrlC, replay } = await setUp()
    await replay({ limit: 1 })
    const held = broker.faults.hold('DescribeConfigs')
    const replaying = replay()
    await held.reached()
    ctrlC.abort()
    expect(await replaying).toMatchObject({ replayed: 0, interrupted: true })
  })

  test('lets a write that is under way be recorded, and starts no other', async () => {
    const { broker, ctrlC, replay } = await setUp({ perPartition: 600 })
    const held = broker.faults.hold({ api: 'Produce', when: () => broker.partition('orders', 0).endOffset > 0n })
    const replaying = replay()
    await held.reached()
    ctrlC.abort()
    held.remove()
    expect(await replaying).toMatchObject({ replayed: 500, interrupted: true })
    expect(await broker.read('orders')).toHaveLength(500)
  })

  test('ends a demo whose cluster does not answer', async () => {
    const { broker, ctrlC } = await setUp()
    const held = broker.faults.hold('Metadata')
    const demo = demoCommand({ brokers: broker.brokers, records: 10 }, ctrlC.signal)
    await held.reached()
    ctrlC.abort()
    await expect(demo).resolves.toBeUndefined()
  })
})

test.runIf(process.platform !== 'win32')('a replay whose terminal hangs up records what it has sent', async () => {
  const { broker, replay } = await setUp({ perPartition: 600 })
  const held = broker.faults.hold({ api: 'Produce', when: () => broker.partition('orders', 0).endOffset > 0n })
  const child = heddle(['dlq', 'replay', '--brokers', broker.brokers[0], '--topic', 'orders.dlt'])
  await held.reached({ timeoutMs: 30_000 })
  child.signal('SIGHUP')
  held.remove()
  const { code } = await child.exited
  await replay()
  expect((await broker.read('orders')).length).toBe(1200)
  expect(code).toBe(130)
})

test.for([
  ['has sent all', 'orders', 0],
  ['has failed', 'missing', 1],
])('a replay that %s is not taken for interrupted when nobody reads its report', async ([, origin, code]) => {
  const { broker } = await setUp()
  broker.produce('orders.dlt', [{ partition: 0, value: 'v', headers: { 'kafka_dlt-original-topic': origin } }])
  const child = heddle(['dlq', 'replay', '--brokers', broker.brokers[0], '--topic', 'orders.dlt'])
  child.process.stdout.destroy()
  expect((await child.exited).code).toBe(code)
})

test('a replay looks its ledger up once', async () => {
  const { broker, replay } = await setUp()
  broker.createTopic('orders.dlt.replayed', { configs: { 'cleanup.policy': 'compact' } })
  const lookups = broker.faults.watch({
    api: 'Metadata',
    when: ({ request }) => JSON.stringify(request.topics).includes('orders.dlt.replayed'),
  })
  await replay({ dryRun: true })
  expect(lookups.hits).toHaveLength(1)
})

test('--id fetches only the stretch that it names', async () => {
  const { broker, replay } = await setUp()
  const elsewhere = broker.faults.watch({
    api: 'Fetch',
    when: ({ request }) =>
      request.topics.some(({ partitions }) =>
        partitions.some(({ partition, offset }) => partition === 0 || offset < 1n),
      ),
  })
  const id = [{ partition: 1, first: 1n, last: 9n }]
  expect(await replay({ id, dryRun: true })).toMatchObject({ ids: ['1:1'] })
  expect(elsewhere.hits).toHaveLength(0)
})

test.for([undefined, 60_000])('lookups do not grow with the partitions (--since in %s ms)', async (ahead) => {
  const { broker, list } = await setUp({ topics: { 'orders.dlt': 20 } })
  for (let partition = 0; partition < 20; partition++) broker.produce('orders.dlt', [{ partition, value: 'v' }])
  const lookups = [broker.faults.watch('ListOffsets'), broker.faults.watch('Metadata')]
  await list({ since: ahead && new Date(Date.now() + ahead) })
  for (const { hits } of lookups) expect(hits.length).toBeLessThan(10)
})

test('no fetch waits at the end of one partition, where it would hold up the next', async () => {
  const { broker, list } = await setUp()
  const waiting = broker.faults.watch({ api: 'Fetch', when: ({ request }) => request.maxWaitMs > 0 })
  await list()
  expect(waiting.hits).toHaveLength(0)
})

test.for(['latest', 'none'])('retention may overtake a replay (auto.offset.reset=%s)', async (reset) => {
  const { broker, replay } = await setUp()
  const held = broker.faults.hold(fetchOf(0))
  const replaying = replay({ dryRun: true, property: [`auto.offset.reset=${reset}`] })
  await held.reached()
  broker.deleteRecords('orders.dlt', 1, 1n)
  held.remove()
  expect(await replaying).toMatchObject({ ids: ['0:0', '0:1', '1:1'] })
})

test('a replay whose topic is deleted meanwhile says so', async () => {
  const { broker, replay } = await setUp()
  const held = broker.faults.hold(fetchOf(0))
  const replaying = replay({ dryRun: true })
  await held.reached()
  broker.deleteTopic('orders.dlt')
  held.remove()
  await expect(replaying).rejects.toMatchObject({ code: 'HEDDLE_UNKNOWN_TOPIC' })
})

test('a replay reads no further than its --limit', async () => {
  const { broker, replay } = await setUp()
  const beyond = broker.faults.watch(fetchOf(1))
  expect(await replay({ limit: 2 })).toMatchObject({ replayed: 2 })
  expect(beyond.hits).toHaveLength(0)
})

test('--since fetches nothing that precedes the first letter of its period', async () => {
  const { broker, replay } = await setUp()
  const timestamp = Date.now() + 60_000
  broker.produce('orders.dlt', [{ partition: 0, value: 'v', timestamp }])
  const early = broker.faults.watch({
    api: 'Fetch',
    when: ({ request }) => request.topics.some(({ partitions }) => partitions.some(({ offset }) => offset < 2n)),
  })
  expect(await replay({ since: new Date(timestamp), to: 'orders', dryRun: true })).toMatchObject({ ids: ['0:2'] })
  expect(early.hits).toHaveLength(0)
})

test.runIf(process.platform !== 'win32')('a list reads no further once its reader has gone', async () => {
  const { broker } = await setUp({ perPartition: 5000 })
  const beyond = broker.faults.watch(fetchOf(1))
  const list = [process.execPath, mainFile, 'dlq', 'list', '--brokers', broker.brokers[0], '--topic', 'orders.dlt']
  const child = startChild('sh', ['-c', '"$@" --json | head -n 1', 'sh', ...list])
  expect(JSON.parse(await child.output()).id).toBe('0:0')
  expect(child.stderr).toBe('')
  expect(beyond.hits).toHaveLength(0)
})

test('allow.auto.create.topics makes no topic, least of all a ledger that retention would empty', async () => {
  const { broker, list, replay } = await setUp({ autoCreateTopics: true })
  const property = ['allow.auto.create.topics=true']
  await list({ property })
  expect(broker.metadata().topics.map(({ name }) => name)).toEqual(['orders', 'orders.dlt'])
  await expect(replay({ property, to: 'odrers' })).rejects.toMatchObject({ code: 'HEDDLE_UNKNOWN_TOPIC' })
})

test('a replay that may not see its ledger’s settings warns, and goes on', async () => {
  const { broker, replay } = await setUp()
  await replay({ limit: 1 })
  broker.faults.fail('DescribeConfigs', 'TOPIC_AUTHORIZATION_FAILED')
  const child = startNode(mainFile, ['dlq', 'replay', '--brokers', broker.brokers[0], '--topic', 'orders.dlt'])
  expect(await child.output()).toContain('Replayed 3 dead letters')
  expect(child.stderr).toMatch(/orders\.dlt\.replayed.*DescribeConfigs/)
})

test('a replay that cannot record what it has sent says so', async () => {
  const { broker, replay } = await setUp()
  const afterSending = () => broker.partition('orders', 0).endOffset > 0n
  broker.faults.fail({ api: 'Produce', when: afterSending, times: Infinity }, 'TOPIC_AUTHORIZATION_FAILED')
  await expect(replay()).rejects.toMatchObject({
    code: 'HEDDLE_AUTHORIZATION',
    message: expect.stringMatching(/^Sent 4 dead letters, between 0:0 and 1:1, .*send again.*orders\.dlt\.replayed/),
  })
  expect(await broker.read('orders')).toHaveLength(4)
})
