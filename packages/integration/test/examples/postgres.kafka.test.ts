import { expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { createTopics, examplePath, expectCleanStop, range, spread, startExample } from './example.ts'
import { startPostgres } from './postgres-server.ts'
import { putThroughUpheaval, shortTimeouts } from './upheaval.ts'

test('postgres-sink waits out an outage, and dead-letters only bad data', async (t) => {
  const postgres = await startPostgres(t, examplePath('postgres-sink', 'schema.sql'))
  const run = await createTopics(3, '.dlt')
  const orders = (from: number) =>
    spread(
      range(300, from).map((n) => ({ id: `order-${n}`, cents: n })),
      3,
    )
  const example = startExample(t, 'postgres-sink', { ...run, env: postgres.env })
  await rig.produce(run.topic, orders(0))
  await rig.caughtUp(run.groupId, run.topic)

  await postgres.stop()
  const before = await rig.committed(run.groupId, run.topic)
  const bad = ['not JSON', '{"id":"negative","cents":-1}']
  await rig.produce(run.topic, [...orders(300), ...bad, ...orders(600)])
  // More attempts than the two after which a record would be dead-lettered.
  await example.waitFor(/"attempt":[3-9]/)
  expect(await rig.committed(run.groupId, run.topic)).toEqual(before)
  await postgres.start()

  await rig.caughtUp(run.groupId, run.topic)
  expect((await postgres.query('SELECT cents::int FROM orders ORDER BY 1')).map(({ cents }) => cents)).toEqual(
    range(900),
  )
  expect((await rig.readTopic(`${run.topic}.dlt`)).map(({ value }) => String(value)).sort()).toEqual(bad)
  await expectCleanStop(example)
})

test('offsets-in-postgres holds each row once through kills, a freeze and rebalances', {
  timeout: 300_000,
}, async (t) => {
  const postgres = await startPostgres(t, examplePath('offsets-in-postgres', 'schema.sql'))
  const run = await createTopics(4)
  const start = () => startExample(t, 'offsets-in-postgres', { ...run, env: postgres.env, kafka: shortTimeouts })
  const rowCount = async () => Number((await postgres.query('SELECT count(*) FROM readings'))[0].count)
  let produced = 0
  const feed = async () => {
    await rig.produce(
      run.topic,
      spread(
        range(40, produced).map((celsius) => ({ sensor: 'roof', celsius })),
        4,
      ),
    )
    produced += 40
  }
  const expectEachRowOnce = async () => {
    const [counts] = await postgres.query(
      'SELECT count(*)::int AS rows, count(DISTINCT celsius)::int AS different FROM readings',
    )
    expect(counts).toEqual({ rows: produced, different: produced })
  }

  const survivors = await putThroughUpheaval({ groupId: run.groupId, start, feed, progress: rowCount })
  await rig.caughtUp(run.groupId, run.topic)
  await expectCleanStop(...survivors)
  await expectEachRowOnce()

  // As after restoring an older backup: Kafka's offsets are now ahead of the rows, and only the seek brings them back.
  await postgres.query('TRUNCATE readings, kafka_offsets')
  const restored = start()
  await until(async () => (await rowCount()) >= produced, { intervalMs: 100 })
  await expectCleanStop(restored)
  await expectEachRowOnce()
})
