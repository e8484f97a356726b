import { randomBytes } from 'node:crypto'
import { deadLetterHeaders } from '@heddle/workers/failures/dead-letter-headers'
import { describe, expect, test } from 'vitest'
import { rig } from '../../src/rig.ts'
import { heddleHere } from './heddle-here.ts'

/** A dead letter as the processor would write it for a record of `topic`. */
function letter(
  topic,
  { key = 'k', value = 'v', partition = 0, headers = [], message = 'boom', groupId = 'billing', ...rest } = {},
) {
  const record = { topic, partition, offset: 2n ** 53n + 1n, timestamp: 1_700_000_000_000, headers }
  const cause = { groupId, attempts: 5, error: { name: 'TypeError', message }, logAppendTime: false }
  return { key, value, partition: 0, headers: deadLetterHeaders(record, cause), ...rest }
}

async function setUp(makeLetters) {
  const [origin, dlt] = await Promise.all([rig.createTopic(3), rig.createTopic(2)])
  await rig.produce(
    dlt,
    makeLetters((fields) => letter(origin, fields)),
  )
  const dlq = (command, ...flags) =>
    heddleHere('dlq', command, '--brokers', rig.brokers.join(), '--topic', dlt, ...flags)
  const json = async (command, ...flags) =>
    (await dlq(command, '--json', ...flags))
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
  return {
    origin,
    dlt,
    dlq,
    list: (...flags) => json('list', ...flags),
    replay: async (...flags) => (await json('replay', ...flags))[0],
    resent: async () => (await rig.readTopic(origin)).map(({ value }) => String(value)),
  }
}

describe('dlq list', () => {
  test('shows origin and error, exact offsets, and values only when asked', async () => {
    const { origin, list } = await setUp((make) => [make({ partition: 2, value: Buffer.from([0xff, 0]) })])
    const [shown] = await list()
    expect(shown).toMatchObject({
      id: '0:0',
      key: 'k',
      attempts: 5,
      replayed: false,
      origin: { topic: origin, partition: 2, offset: '9007199254740993', groupId: 'billing' },
      error: { name: 'TypeError', message: 'boom' },
    })
    expect(shown).not.toHaveProperty('value')
    expect((await list('--values'))[0].value).toEqual({ base64: '/wA=' })
  })

  test('lets no control character through, as a table or as JSON', async () => {
    const noisy = 'a\u001b[2J\u009b1m\r\n\u202eb'
    const { dlq } = await setUp((make) => [make({ key: noisy, value: noisy, message: noisy })])
    const table = await dlq('list', '--values')
    const json = await dlq('list', '--values', '--json')
    expect(table).toContain(String.raw`TypeError: a\u001b[2J\u009b1m\r\n\u202eb`)
    expect(JSON.parse(json).key).toBe(noisy)
    expect((table + json).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
  })

  test('--since finds every later letter, though timestamps are out of order', async () => {
    const now = Date.now()
    const hoursAgo = (partition) => (hours) => ({ value: 'v', partition, timestamp: now - hours * 3_600_000 })
    const { list } = await setUp(() => [...[5, 4, 1, 6, 2].map(hoursAgo(0)), ...[5, 4].map(hoursAgo(1))])
    const since = new Date(now - 2 * 3_600_000).toISOString()
    expect((await list('--since', since)).map(({ id }) => id)).toEqual(['0:2', '0:4'])
    expect(await list('--since', '1m')).toEqual([])
  })

  test('names a topic that is missing', async () => {
    await expect(heddleHere('dlq', 'list', '--brokers', rig.brokers.join(), '--topic', 'absent')).rejects.toMatchObject(
      { code: 'HEDDLE_UNKNOWN_TOPIC', message: expect.stringContaining('absent') },
    )
  })
})

describe('dlq replay', () => {
  test('sends key, value and headers back exactly, to the partition that they came from', async () => {
    const headers = [
      ['a', Buffer.from('1')],
      ['a', null],
      ['b', Buffer.alloc(0)],
    ]
    const { origin, replay } = await setUp((make) => [
      make({ key: null, value: Buffer.alloc(0), partition: 1, headers }),
      make({ key: Buffer.alloc(0), value: null, partition: 2 }),
    ])
    expect(await replay()).toMatchObject({ replayed: 2, failed: [] })
    const count = ['heddle-replays', Buffer.from('1')]
    expect(await rig.readTopic(origin)).toMatchObject([
      { partition: 1, key: null, value: Buffer.alloc(0), headers: [...headers, count] },
      { partition: 2, key: Buffer.alloc(0), value: null, headers: [count] },
    ])
  })

  test('never resends what an earlier one did, whatever the filters', async () => {
    const numbers = [...Array(1200).keys()]
    const { replay, list, resent } = await setUp((make) =>
      numbers.map((n) => ({
        ...make({ key: `k${n % 3}`, value: String(n), message: n % 4 ? 'bad total' : 'Timed out' }),
        partition: n % 2,
      })),
    )
    expect(await replay('--error', 'timed')).toMatchObject({ replayed: 300, alreadyReplayed: 0 })
    expect(await replay('--key', 'k1')).toMatchObject({ replayed: 300, alreadyReplayed: 100 })
    expect(await list('--pending')).toHaveLength(600)
    expect(await replay()).toMatchObject({ replayed: 600, alreadyReplayed: 600 })
    expect(await replay()).toMatchObject({ replayed: 0, alreadyReplayed: 1200 })
    expect((await resent()).map(Number).sort((a, b) => a - b)).toEqual(numbers)
  })

  test('a dry run writes nothing, and names what the real one then sends', async () => {
    const { dlt, replay, resent } = await setUp((make) => ['a', 'b', 'c'].map((value) => make({ value })))
    expect(await replay('--dry-run', '--limit', '2')).toMatchObject({ dryRun: true, replayed: 2, ids: ['0:0', '0:1'] })
    expect(await resent()).toEqual([])
    expect(await rig.admin.listTopics()).not.toContain(`${dlt}.replayed`)
    await replay('--limit', '2')
    expect(await resent()).toEqual(['a', 'b'])
  })

  test('reports those with nowhere to go, sends the others, and keeps them for --to', async () => {
    const { origin, dlq, replay, resent } = await setUp((make) => [
      { value: 'foreign', partition: 0 },
      letter('deleted-long-ago', { value: 'orphan' }),
      make({ value: 'fine' }),
    ])
    await expect(dlq('replay')).rejects.toMatchObject({
      code: 'HEDDLE_REPLAY_FAILED',
      message: expect.stringMatching(/0:0.*--to.*0:1.*deleted-long-ago/s),
    })
    expect(await resent()).toEqual(['fine'])
    expect(await replay('--to', origin)).toMatchObject({ replayed: 2, alreadyReplayed: 1 })
  })

  test('a topic made again under the same name starts with nothing replayed', async () => {
    const { origin, dlt, replay } = await setUp((make) => [make()])
    await replay()
    await rig.deleteTopic(dlt)
    await rig.createTopic(1, {}, dlt)
    await rig.produce(dlt, [letter(origin)])
    expect(await replay()).toMatchObject({ replayed: 1, alreadyReplayed: 0 })
  })

  test('a ledger that is some other topic is refused before anything is sent', async () => {
    const { dlt, dlq, resent } = await setUp((make) => [make()])
    await expect(dlq('replay', '--ledger', dlt)).rejects.toThrow('is not a replay ledger')
    expect(await resent()).toEqual([])
  })

  test.for([{}, { 'cleanup.policy': 'compact,delete' }])(
    'a ledger that retention would erase is refused, in a dry run too: %o',
    async (configs) => {
      const { dlq, resent } = await setUp((make) => [make()])
      const ledger = await rig.createTopic(1, configs)
      for (const flags of [['--dry-run'], []]) {
        await expect(dlq('replay', '--ledger', ledger, ...flags)).rejects.toMatchObject({
          code: 'HEDDLE_INVALID_OPTION',
          message: expect.stringContaining(`"${ledger}" has cleanup.policy=${configs['cleanup.policy'] ?? 'delete'}`),
        })
      }
      expect(await resent()).toEqual([])
    },
  )

  test('--to may name neither the dead-letter topic nor its ledger', async () => {
    const { dlt, dlq, replay, list } = await setUp((make) => [make(), make()])
    await replay('--limit', '1')
    for (const to of [dlt, `${dlt}.replayed`]) {
      await expect(dlq('replay', '--to', to)).rejects.toMatchObject({
        code: 'HEDDLE_INVALID_OPTION',
        message: expect.stringContaining('--to'),
      })
    }
    expect(await list('--pending')).toMatchObject([{ id: '0:1' }])
  })

  test('when one destination refuses, what the others accepted is not sent again', async () => {
    const tiny = await rig.createTopic(1, { 'max.message.bytes': '100' })
    const { dlq, list, resent } = await setUp((make) => [
      letter(tiny, { value: randomBytes(1000) }),
      make({ value: 'fine' }),
    ])
    for (const _ of ['first', 'second'])
      await expect(dlq('replay')).rejects.toMatchObject({ code: 'HEDDLE_OUTPUT_TOO_LARGE' })
    expect(await resent()).toEqual(['fine'])
    expect(await list('--pending')).toMatchObject([{ id: '0:0' }])
  })

  test('when a topic refuses one letter of a batch, those around it are not sent again', async () => {
    const small = await rig.createTopic(1, { 'max.message.bytes': '500' })
    const { dlq, list } = await setUp(() => ['a', 'b', randomBytes(1000), 'c'].map((value) => letter(small, { value })))
    for (const _ of ['first', 'second'])
      await expect(dlq('replay')).rejects.toMatchObject({
        code: 'HEDDLE_OUTPUT_TOO_LARGE',
        message: expect.stringContaining('dead letter 0:2'),
      })
    expect((await rig.readTopic(small)).map(({ value }) => String(value))).toEqual(['a', 'b', 'c'])
    expect(await list('--pending')).toMatchObject([{ id: '0:2' }])
  })
})
