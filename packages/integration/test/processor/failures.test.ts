import { json, NonRetryableError } from 'heddle/handler'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { rig, until } from '../../src/rig.ts'
import { keyLane, lettersIn, range, scene } from './scene.ts'
import { batched } from './scripted.ts'

const offsetsIn = async (dead) => (await lettersIn(dead)).map(({ offset }) => offset)
const inline = { threads: 0 }

describe.concurrent('retries', () => {
  test('a failed record is retried in place, with growing delays, and no commit passes it', async (t) => {
    const s = await scene(t)
    await s.produce([{}, { failUntil: 1 }, {}])
    const processor = await s.start({ ...inline, retry: { maxAttempts: 3, initialDelayMs: 40, maxDelayMs: 200 } })
    await s.waitFor('threw', 4)
    await s.waitForCommit([1n])
    const starts = s.of('enter').flatMap(({ offset, at }) => (offset === 1 ? at : []))
    expect(starts[3] - starts[2]).toBeGreaterThanOrEqual(115)
    expect(processor.status().partitions[0]).toMatchObject({
      activity: 'blocked',
      blocking: { offset: 1n, error: { message: 'scripted failure' } },
    })
    expect(processor.health()).toMatchObject({ live: true, ready: true, activity: 'blocked' })
    expect(s.logs).toContainEqual(expect.objectContaining({ level: 'error', offset: '1', outcome: 'blocked' }))
    s.open(1)
    await s.waitForCommit([3n])
    s.expectLanesInOrder()
    expect(processor.health().activity).toBe('idle')
  })

  test('an error can ask for a delay of its own', async (t) => {
    const s = await scene(t)
    await s.produce([{ fail: 1, error: 'later' }])
    await s.runToEnd(inline)
    const [first, second] = s.of('enter')
    expect(second.at - first.at).toBeGreaterThanOrEqual(395)
  })

  test('onError can wait out an outage past maxAttempts, skip, or dead-letter at once', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    const options = { ...inline, retry: { maxAttempts: 2 }, deadLetter: { topic: dead } }
    await s.produce([{ fail: 4 }])
    await s.runToEnd({ ...options, choices: ['retry', 'retry', 'retry', 'retry'] })
    await s.produce([{ fail: 9 }])
    await s.runToEnd({ ...options, choices: ['skip'] })
    await s.produce([{ fail: 9 }])
    await s.runToEnd({ ...options, choices: ['dead-letter'] })
    expect(s.offsets('enter')).toEqual([0, 0, 0, 0, 0, 1, 2])
    expect(await offsetsIn(dead)).toEqual([2n])
    expect(await s.committed()).toEqual([3n])
  })

  test("onError's stop ends the run with a code, and leaves the record uncommitted", async (t) => {
    const s = await scene(t)
    await s.produce([{}, { fail: 9 }, {}])
    await expect(s.runToEnd({ ...inline, choices: ['stop'] })).rejects.toMatchObject({
      code: 'HEDDLE_STOPPED_BY_HANDLER',
    })
    expect(await s.committed()).toEqual([1n])
  })

  test('a deserializer whose service is down is waited for, and nothing is dead-lettered', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await rig.produce(s.topic, ['a'])
    let calls = 0
    const deserialize = async (bytes) => {
      if (++calls < 6) throw Object.assign(new Error('registry down'), { transient: true })
      return String(bytes)
    }
    const seen = []
    const handler = { value: { deserialize }, handle: ({ value }) => void seen.push(value) }
    await s.runToEnd({ ...inline, handler, retry: { maxAttempts: 1 }, deadLetter: { topic: dead } })
    expect(seen).toEqual(['a'])
    expect(await rig.readTopic(dead)).toEqual([])
  })
})

describe.concurrent('dead letters', () => {
  test('handlers that throw, reject late or reject with undefined are retried, then dead-lettered', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce([{ fail: 9 }, { fail: 9, wait: 20 }, { fail: 9, error: 'undefined' }, {}])
    const processor = await s.runToEnd({ threads: 1, retry: { maxAttempts: 3 }, deadLetter: { topic: dead } })
    expect(s.offsets('enter')).toEqual([0, 0, 0, 1, 1, 1, 2, 2, 2, 3])
    expect(await lettersIn(dead)).toMatchObject([0n, 1n, 2n].map((offset) => ({ offset, attempts: 3 })))
    expect(processor.status().totals).toMatchObject({ handled: 1, retries: 6, deadLetters: 3 })
  })

  test("a thread's error keeps its class and code, and one that cannot be cloned is an ordinary failure", async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce([
      { fail: 9, error: 'final' },
      { fail: 9, error: 'uncloneable' },
    ])
    await s.runToEnd({ threads: 1, retry: { maxAttempts: 2 }, deadLetter: { topic: dead } })
    expect(await lettersIn(dead)).toMatchObject([
      { errorName: 'NonRetryableError', code: 'E_FINAL', attempts: 1 },
      { message: 'holds a function', attempts: 2 },
    ])
  })

  test("a letter keeps key, value and headers exactly, and adds Spring's headers in Spring's encodings", async (t) => {
    const s = await scene(t, 2)
    const dead = await rig.createTopic(1)
    const binary = Buffer.from([0, 255, 128])
    const records = [
      {
        key: null,
        value: '',
        headers: [
          ['h', binary],
          ['none', null],
          ['empty', ''],
        ],
      },
      { key: '', value: null },
      { key: binary, value: '{"secret":"hunter2"}' },
    ]
    await rig.produce(
      s.topic,
      records.map((record) => ({ ...record, partition: 1, timestamp: 1_900_000_000_000 - 2e11 })),
    )
    const handler = { value: json(z.object({ id: z.number() })), handle() {} }
    await s.runToEnd({ ...inline, handler, deadLetter: { topic: dead } })
    const [inputs, letters] = [await rig.readTopic(s.topic), await rig.readTopic(dead)]
    const own = ({ key, value, headers }) => ({
      key,
      value,
      headers: headers.filter(([name]) => !name.startsWith('kafka_dlt-')),
    })
    expect(letters.map(own)).toEqual(inputs.map(own))
    const header = (name) => new Map(letters[2].headers).get(`kafka_dlt-${name}`)
    expect(String(header('original-topic'))).toBe(s.topic)
    expect(header('original-partition').toString('hex')).toBe('00000001')
    expect(header('original-offset').toString('hex')).toBe('0000000000000002')
    expect(header('original-timestamp').readBigInt64BE()).toBe(1_700_000_000_000n)
    expect(String(header('original-timestamp-type'))).toBe('CreateTime')
    expect(String(header('original-consumer-group'))).toBe(s.groupId)
    expect(await lettersIn(dead)).toMatchObject([
      { attempts: 1, message: expect.stringContaining('not valid JSON') },
      { attempts: 1, message: expect.stringContaining('tombstone') },
      { attempts: 1, message: expect.stringContaining('fails its schema at id') },
    ])
    expect(JSON.stringify(s.logs)).not.toContain('hunter2')
  })

  test('a record near the size limit with a huge error goes round 20 times, and its headers stay bounded', async (t) => {
    const limit = { 'max.message.bytes': 20_000 }
    const s = await scene(t, 1, limit)
    const dead = await rig.createTopic(1, limit)
    await s.produce([{ fail: 9, error: 'huge', pad: 'x'.repeat(18_000) }])
    await s.start({
      ...inline,
      retry: { maxAttempts: 1 },
      deadLetter: { topic: dead },
      kafka: { 'compression.type': 'none' },
    })
    for (const round of range(20, 1)) {
      await until(async () => (await rig.endOffsets(dead))[0] >= BigInt(round))
      const { value, headers } = (await rig.readTopic(dead)).at(-1)
      expect(headers.length).toBeLessThanOrEqual(12)
      await rig.produce(s.topic, [{ value, headers }])
    }
    await s.waitForCommit([21n])
  })

  test('a misspelt topic fails the start, before any record is handled', async (t) => {
    const s = await scene(t)
    const dead = rig.name('misspelt')
    await s.produce([{}])
    await expect(s.start({ ...inline, deadLetter: { topic: dead } })).rejects.toMatchObject({
      code: 'HEDDLE_UNKNOWN_TOPIC',
      message: `The dead-letter topic "${dead}" does not exist. Create it, or set waitForTopics to wait for it.`,
    })
    expect(s.offsets('done')).toEqual([])
  })

  test('with the topic missing, the refusal is reported and the offset stays, until the topic is made', async (t) => {
    const s = await scene(t)
    const dead = rig.name('dead')
    await s.produce([{}, { fail: 9, error: 'final' }, {}])
    const processor = await s.start({ ...inline, deadLetter: { topic: dead }, waitForTopics: true })
    await until(() => processor.status().partitions[0]?.blocking?.error?.code === 'HEDDLE_DEAD_LETTER_FAILED')
    await s.waitForCommit([1n])
    expect(s.offsets('done')).toEqual([0])
    await rig.createTopic(1, {}, dead)
    await s.waitForCommit([3n])
    expect(await rig.readTopic(dead)).toHaveLength(1)
  })

  test.for([
    ['that halving set apart', [{}, { fail: 9, error: 'final' }, {}, {}], [0], [0, 2, 3]],
    ['that cannot be decoded', [{}, { raw: '{' }, {}, {}], [0], [0, 2, 3]],
    [
      'ahead of one to be retried',
      [{}, { fail: 9, error: 'final', named: true }, { fail: 1, named: true }],
      [0],
      [0, 2],
    ],
  ])("a batch's record %s blocks its lane until its letter is written", async ([, steps, before, after], t) => {
    const s = await scene(t)
    const dead = rig.name('dead')
    await s.produce(steps)
    await s.start({ ...inline, handler: batched, deadLetter: { topic: dead }, waitForTopics: true })
    await until(() => s.logs.filter(({ error }) => error?.code === 'HEDDLE_DEAD_LETTER_FAILED').length >= 3)
    expect(s.offsets('done')).toEqual(before)
    await rig.createTopic(1, {}, dead)
    await s.waitForCommit([BigInt(steps.length)])
    expect(s.offsets('done')).toEqual(after)
  })

  test("a letter takes the source cluster's codec, and max.request.size does not bound it", async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1, { 'max.message.bytes': 10_000 })
    await s.produce([{ fail: 9, error: 'final', pad: 'x'.repeat(50_000) }])
    const processor = await s.start({
      ...inline,
      deadLetter: { topic: dead },
      kafka: { 'compression.type': 'gzip', 'max.request.size': 100 },
      output: { brokers: rig.brokers, kafka: { 'compression.type': 'none' } },
    })
    const outcome = await until(() => s.logs.find((line) => line.outcome)?.outcome)
    expect(outcome).toBe('dead-letter')
    await processor.stop()
    expect(await rig.endOffsets(dead)).toEqual([1n])
  })
})

describe.concurrent('finishAfter', () => {
  test('the lane moves on while the record stays uncommitted', async (t) => {
    const s = await scene(t)
    await s.produce([{}, { after: 1 }, {}, {}])
    await s.start(inline)
    await s.waitFor('done', 4)
    await s.waitForCommit([1n])
    s.open(1)
    await s.waitForCommit([4n])
  })

  test('onRevoked flushes in each thread before the last commit', async (t) => {
    const s = await scene(t)
    await s.produce(range(100).map((n) => ({ key: `k${n}`, buffer: true })))
    await s.runToEnd({ ordering: 'key' })
    expect(
      s
        .of('revoked')
        .map(({ thread }) => thread)
        .sort(),
    ).toEqual([0, 1])
    expect(await s.committed()).toEqual([100n])
  })

  test('a rejection runs the records again, in order', async (t) => {
    const s = await scene(t)
    await s.produce(range(20).map(() => ({ key: 'k', failAfter: 1 })))
    await s.start({ ...inline, ordering: 'key' })
    await s.waitForCommit([20n])
    expect(s.of('done').flatMap(({ offset, attempt }) => (attempt === 2 ? offset : []))).toEqual(range(20))
  })

  test.for([
    ['a final error', { error: new NonRetryableError('refused') }],
    ['the last attempt', { error: new Error('refused'), maxAttempts: 1 }],
    ['the only record left', { error: new NonRetryableError('refused'), named: true }],
  ])("a batch's rejection dead-letters only the record that also fails alone (%s)", async ([, variant], t) => {
    const { error, maxAttempts = 5, named } = variant
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    const later = Promise.withResolvers()
    const stored = []
    const flush = async (offsets) => {
      if (offsets.includes(1n)) throw error
      stored.push(...offsets)
    }
    async function handleBatch(records, { finishAfter, fail }) {
      const offsets = records.map(({ offset }) => offset)
      if (named && offsets.includes(1n)) fail(records[offsets.indexOf(1n)], error)
      // The later batch holds key a until b is gone, so that a's first record comes back with no other.
      if (offsets.includes(2n)) {
        later.resolve()
        await until(async () => (await rig.readTopic(dead)).length > 0)
      }
      finishAfter(later.promise.then(() => flush(offsets)))
    }
    await s.produce([{ key: 'a' }, { key: 'b' }])
    const processor = await s.start({
      ...inline,
      handler: { handleBatch },
      ordering: 'key',
      retry: { maxAttempts },
      deadLetter: { topic: dead },
    })
    await until(() => processor.status().totals.handled > 0)
    await s.produce([{ key: 'a' }])
    await s.waitForCommit([3n])
    expect(await offsetsIn(dead)).toEqual([1n])
    expect(stored).toEqual([2n, 0n])
  })

  test('batches of one record that share a rejected promise each fail alone', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    const flush = Promise.withResolvers()
    function handleBatch([{ offset }], { finishAfter }) {
      finishAfter(flush.promise)
      if (offset === 1n) flush.reject(new NonRetryableError('refused'))
    }
    await s.produce([{}, {}])
    await s.start({ ...inline, handler: { handleBatch }, batch: { maxRecords: 1 }, deadLetter: { topic: dead } })
    await s.waitForCommit([2n])
    expect(await offsetsIn(dead)).toEqual([0n, 1n])
  })

  test("a batch's rejection runs no record again under at-most-once delivery", async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    const batches = []
    function handleBatch(records, { finishAfter }) {
      batches.push(records.map(({ offset }) => offset))
      finishAfter(Promise.reject(new Error('refused')))
    }
    await s.produce([{}, {}])
    await s.runToEnd({ ...inline, handler: { handleBatch }, delivery: 'at-most-once', deadLetter: { topic: dead } })
    expect(batches).toEqual([[0n, 1n]])
    expect(await offsetsIn(dead)).toEqual([0n, 1n])
  })

  test('one bad key among many is dead-lettered alone, and the rest keep their order', async (t) => {
    const s = await scene(t)
    const dead = await rig.createTopic(1)
    await s.produce(range(400).map((n) => ({ key: `k${n % 8}`, fail: n === 77 ? 9 : n % 31 === 0 ? 1 : 0 })))
    await s.runToEnd({ ordering: 'key', deadLetter: { topic: dead } })
    expect(s.of('done')).toHaveLength(399)
    s.expectLanesInOrder(keyLane)
    expect(await offsetsIn(dead)).toEqual([77n])
  })
})
