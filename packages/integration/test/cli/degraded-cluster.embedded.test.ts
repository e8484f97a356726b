import { listCommand } from '@heddle/cli/dlq/list-command'
import { replayCommand } from '@heddle/cli/dlq/replay-command'
import { lagCommand } from '@heddle/cli/lag/lag-command'
import { startBroker } from '@heddle/testing'
import { Consumer } from 'heddle'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { until } from '../../src/rig.ts'

const TOPIC_AUTHORIZATION_FAILED = 29
const LEDGER = 'orders.dlt.replayed'

/** Three nodes. Each partition of `orders.dlt` holds two dead letters from `orders`. */
async function setUp() {
  const broker = await startBroker({ nodes: 3, topics: { orders: 1, 'orders.dlt': 2 } })
  onTestFinished(() => broker.close())
  const headers = { 'kafka_dlt-original-topic': 'orders' }
  broker.produce(
    'orders.dlt',
    [0, 0, 1, 1].map((partition) => ({ partition, value: 'v', headers })),
  )

  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
  onTestFinished(() => write.mockRestore())
  /** What a command prints, and what it then throws. */
  const outcomeOf = (command, defaults) => async (flags?) => {
    write.mockClear()
    const all = { brokers: broker.brokers, json: true, ...defaults, ...flags }
    const error = await command(all, new AbortController().signal).catch((thrown) => thrown)
    const lines = write.mock.calls.map(([line]) => (all.json ? JSON.parse(line) : line))
    return { lines, error }
  }

  return {
    broker,
    list: outcomeOf(listCommand, { topic: 'orders.dlt' }),
    replay: outcomeOf(replayCommand, { topic: 'orders.dlt' }),
    lag: outcomeOf(lagCommand, { group: 'billing' }),
    /** As Kafka answers a client with no ACL on it, whether or not it exists. */
    hide: (topic) =>
      broker.faults.alter({ api: 'Metadata', times: Infinity }, ({ topics }) => {
        for (const each of topics.filter(({ name }) => name === topic))
          Object.assign(each, { errorCode: TOPIC_AUTHORIZATION_FAILED, partitions: [] })
      }),
    async join() {
      const kafka = { 'enable.auto.commit': false }
      const consumer = new Consumer({ brokers: broker.brokers, groupId: 'billing', kafka })
      onTestFinished(() => consumer.close())
      await consumer.subscribe(['orders', 'orders.dlt'])
      await until(async () => (await consumer.poll(200)).length > 0)
    },
  }
}

describe('with a broker down', () => {
  test('the first replay creates its ledger through another, which may have to be the controller', async () => {
    const { broker, replay } = await setUp()
    broker.faults.fail({ api: 'CreateTopics', nodeId: 2, times: Infinity }, 'NOT_CONTROLLER')
    broker.faults.drop({ api: 'CreateTopics', nodeId: 1, times: Infinity }, 'request')
    expect(await replay()).toMatchObject({ error: undefined, lines: [{ replayed: 4 }] })
  })

  test('--id needs no leader for the partitions that it does not name', async () => {
    const { broker, list } = await setUp()
    broker.moveLeader('orders.dlt', 0, null)
    expect(await list({ id: [{ partition: 1, first: 1n, last: 1n }] })).toMatchObject({
      error: undefined,
      lines: [{ id: '1:1' }],
    })
  })

  test('lag shows the partitions that have a leader, and fails for the others', async () => {
    const { broker, join, lag } = await setUp()
    await join()
    broker.moveLeader('orders.dlt', 0, null)
    const { lines, error } = await lag()
    expect(lines).toMatchObject([
      {
        lag: 2,
        partitions: [
          { topic: 'orders', end: '0', lag: 0 },
          { topic: 'orders.dlt', partition: 0, end: null, lag: null, memberId: expect.any(String) },
          { topic: 'orders.dlt', partition: 1, end: '2', lag: 2 },
        ],
      },
    ])
    expect(error.message).toMatch(/leaves out 1 partition.*orders\.dlt-0: LEADER_NOT_AVAILABLE/)
    const [text] = (await lag({ json: false })).lines
    expect(text).toContain('lag at least 2')
    expect(text).toMatch(/PARTITIONS +LAG\n.* 3 +-\n/)
  })
})

describe('with an ACL missing', () => {
  test('lag does not pass over a topic that the group reads', async () => {
    const { hide, join, lag } = await setUp()
    await join()
    hide('orders.dlt')
    const { lines, error } = await lag()
    expect(lines[0].partitions.map((row) => row.lag)).toEqual([0, null, null])
    expect(error).toMatchObject({ code: 'HEDDLE_AUTHORIZATION', message: expect.stringContaining('orders.dlt-0') })
  })

  test('a list does without the ledger, and does not say what was replayed', async () => {
    const { hide, list } = await setUp()
    hide(LEDGER)
    expect(await list({ limit: 1 })).toMatchObject({ error: undefined, lines: [{ id: '0:0', replayed: null }] })
    expect((await list({ limit: 1, json: false })).lines[0]).not.toMatch(/\b(yes|no)\b/)
  })

  test('--pending and a replay do not, and say what the ledger needs', async () => {
    const { hide, list, replay } = await setUp()
    hide(LEDGER)
    const error = { code: 'HEDDLE_AUTHORIZATION', message: expect.stringMatching(/ledger.*needs the Read permission/) }
    expect(await list({ pending: true })).toMatchObject({ error, lines: [] })
    expect(await replay()).toMatchObject({ error, lines: [] })
  })

  test('a replay that may write nowhere asks for a right on the ledger, where Kafka names the cluster', async () => {
    const { broker, replay } = await setUp()
    broker.faults.fail({ api: 'InitProducerId', times: Infinity }, 'CLUSTER_AUTHORIZATION_FAILED')
    expect((await replay()).error.message).toMatch(/ledger.*needs the Create and Write permissions/)
  })
})
