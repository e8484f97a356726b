import { Consumer } from '@platformatic/kafka'
import { expect, type TestContext, test } from 'vitest'
import { rig, runJava, startProxy, until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { batches, numbers, startProducer, toEveryPartition, valuesOf } from './harness.ts'

const aborted = { code: 'HEDDLE_TRANSACTION_ABORTED' }

async function setUp(t: TestContext, options: Parameters<typeof startProducer>[1] = {}, partitions = 1) {
  const topic = await rig.createTopic(partitions)
  const transactionalId = options['transactional.id'] ?? rig.name('generated')
  const producer = startProducer(t, { ...options, transactionalId: String(transactionalId) })
  const member = { groupId: rig.name('group'), generation: -1, memberId: '', instanceId: null }
  return {
    topic,
    producer,
    member,
    send: (...values: string[]) => producer.send(toEveryPartition(topic, partitions, values)),
    commit: (offset: bigint, as = member) => producer.commitTransaction([{ topic, partition: 0, offset }], as),
    /** Markers are written just after a commit returns, and offsets and readers follow them. */
    async expectCommitted(offset: bigint, values: string[]) {
      await until(async () => (await rig.committed(member.groupId, topic))[0] === offset)
      await until(async () => (await valuesOf(topic)).length >= values.length)
      expect(await valuesOf(topic)).toEqual(values)
    },
  }
}

test.concurrent("Java's read_committed consumer sees committed transactions and nothing of aborted ones", async (t) => {
  const { topic, producer, send, commit, expectCommitted } = await setUp(t)
  for (const value of numbers(5)) {
    await send(`aborted ${value}`)
    await producer.abortTransaction()
    await send(value)
    await commit(BigInt(value))
  }
  await expectCommitted(4n, numbers(5))
  expect(await rig.readTopic(topic, { readUncommitted: true })).toHaveLength(10)
  const printed = await runJava('org.apache.kafka.tools.consumer.ConsoleConsumer', [
    ...['--bootstrap-server', rig.brokers.join(), '--topic', topic, '--partition', '0', '--offset', '0'],
    ...['--isolation-level', 'read_committed', '--max-messages', '5'],
  ])
  expect(printed.trim().split('\n')).toEqual(numbers(5))
})

test.concurrent('a commit covers the sends before it, awaited or not, and none after it', async (t) => {
  const proxy = await startProxy({ test: t })
  proxy.delay('Produce', 40, { on: 'request' })
  const { producer, send, commit, expectCommitted } = await setUp(t, { brokers: proxy.brokers }, 2)
  const calls = numbers(20).flatMap((value) => [send(value), commit(BigInt(value))])
  await Promise.all([...calls, send('never committed')])
  await producer.abortTransaction()
  await expectCommitted(19n, [...numbers(20), ...numbers(20)])
})

test.concurrent('offsets commit without outputs, and an empty commit does nothing', async (t) => {
  const { producer, member, commit, expectCommitted } = await setUp(t)
  await producer.commitTransaction([], member)
  await commit(7n)
  await producer.commitTransaction([], member)
  await expectCommitted(7n, [])
})

test.concurrent('a stale generation cannot commit, and the present one can', async (t) => {
  const { topic, producer, member, send, commit, expectCommitted } = await setUp(t)
  const consumer = new Consumer({ clientId: 'member', bootstrapBrokers: rig.brokers, groupId: member.groupId })
  t.onTestFinished(() => consumer.close(true))
  consumer.topics.track(topic)
  const memberId = await consumer.joinGroup({})
  await send('from a zombie')
  await expect(commit(1n, { ...member, memberId, generation: consumer.generationId - 1 })).rejects.toMatchObject(
    aborted,
  )
  await expect(send('before the abort')).rejects.toMatchObject(aborted)
  await producer.abortTransaction()
  await send('from the owner')
  await commit(2n, { ...member, memberId, generation: consumer.generationId })
  await expectCommitted(2n, ['from the owner'])
})

test.concurrent('a reply lost at any step is retried, with one result', async (t) => {
  const proxy = await startProxy({ test: t })
  const { send, commit, expectCommitted } = await setUp(t, { brokers: proxy.brokers })
  const steps = ['InitProducerId', 'AddPartitionsToTxn', 'Produce', 'AddOffsetsToTxn', 'TxnOffsetCommit', 'EndTxn']
  const cuts = steps.map((api) => proxy.cut(api, { times: 1 }))
  await send('once')
  await commit(1n)
  expect(cuts.map(({ hits }) => hits)).toEqual(steps.map(() => 1))
  await expectCommitted(1n, ['once'])
})

for (const kind of ['generated', 'chosen']) {
  const id = () => (kind === 'chosen' ? { 'transactional.id': rig.name('chosen') } : {})

  test.concurrent(`with a ${kind} id, a producer whose transaction timed out aborts and goes on`, async (t) => {
    const { topic, producer, send, commit, expectCommitted } = await setUp(t, {
      ...id(),
      'transaction.timeout.ms': OUTLASTS_STALL_MS,
    })
    await send('timed out')
    await until(async () => (await rig.endOffsets(topic))[0] === 2n, { what: 'the abort marker', intervalMs: 100 })
    await expect(commit(1n)).rejects.toMatchObject(aborted)
    await producer.abortTransaction()
    await send('aborted')
    await producer.abortTransaction()
    await send('kept')
    await commit(2n)
    await expectCommitted(2n, ['kept'])
  })

  test.concurrent.for(['request', 'reply'])(
    `with a ${kind} id, abort sees a commit through whose %s is lost`,
    async (lost, t) => {
      const proxy = await startProxy({ test: t })
      const { topic, producer, member, send, commit, expectCommitted } = await setUp(t, {
        ...id(),
        brokers: proxy.brokers,
      })
      await send('landed')
      const fault =
        lost === 'reply' ? proxy.drop('EndTxn', { times: 1 }) : proxy.hold('EndTxn', { on: 'request', times: 1 })
      const stop = new AbortController()
      const unknown = producer.commitTransaction([{ topic, partition: 0, offset: 1n }], member, stop.signal)
      await fault.reached
      stop.abort(new Error('given up'))
      await expect(unknown).rejects.toThrow('given up')
      await producer.abortTransaction()
      expect(await rig.committed(member.groupId, topic)).toEqual([1n])
      await send('next')
      await commit(2n)
      await expectCommitted(2n, ['landed', 'next'])
    },
  )
}

test.concurrent.for(['an open', 'no'])(
  'a producer with %s transaction is fenced for good by a new holder of its id',
  async (open, t) => {
    const shared = { 'transactional.id': rig.name('shared') }
    const old = await setUp(t, shared)
    await (open === 'no' ? old.producer.start() : old.send('fenced'))
    const successor = startProducer(t, shared)
    await successor.start()
    await expect(old.send('late')).rejects.toMatchObject(aborted)
    await expect(old.producer.abortTransaction()).rejects.toMatchObject({ code: 'HEDDLE_PRODUCER_FENCED' })
    await successor.send(batches(old.topic, ['new']))
    await old.producer.close()
    await successor.commitTransaction([{ topic: old.topic, partition: 0, offset: 3n }], old.member)
    await old.expectCommitted(3n, ['new'])
  },
)

test.concurrent('a refused write fails its whole transaction by name, and an abort clears it', async (t) => {
  const { producer, send, commit, expectCommitted } = await setUp(t)
  const small = await rig.createTopic(1, { 'max.message.bytes': 1000 })
  const refusals = [
    ['HEDDLE_OUTPUT_TOO_LARGE', batches(small, ['x'.repeat(2000)])],
    ['HEDDLE_UNKNOWN_TOPIC', batches(rig.name('missing'), ['x'])],
  ] as const
  for (const [code, refused] of refusals) {
    await send('aborted')
    const outcomes = await Promise.allSettled([producer.send(refused), commit(1n)])
    expect(outcomes).toMatchObject([{ reason: { code } }, { reason: { code } }])
    await producer.abortTransaction()
  }
  await send('kept')
  await commit(2n)
  await expectCommitted(2n, ['kept'])
})

test.concurrent('close aborts an open transaction, so that readers need not wait for its timeout', async (t) => {
  const { topic, producer, send } = await setUp(t, { 'transaction.timeout.ms': 300_000 })
  await send('open')
  await producer.close()
  await rig.produce(topic, ['after'])
  await until(async () => (await valuesOf(topic)).length > 0)
  expect(await valuesOf(topic)).toEqual(['after'])
})
