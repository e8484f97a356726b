import { expect, test } from 'vitest'
import { rig, runJava, until } from '../../src/rig.ts'
import { createTopics, expectCleanStop, range, startExample } from './example.ts'
import { putThroughUpheaval, shortTimeouts } from './upheaval.ts'

test("exactly-once gives Java's reader each entry once and in order through kills, a freeze and rebalances", {
  timeout: 300_000,
}, async (t) => {
  const run = await createTopics(4, '.ledger', '.dlt')
  const ledger = `${run.topic}.ledger`
  await rig.produce(run.topic, ['not a transfer'])
  let produced = 0
  const feed = async () => {
    const transfers = range(40, produced).map((n) => ({
      id: `${n}`,
      from: `payer-${n % 8}`,
      to: `payee-${n % 8}`,
      cents: 5,
    }))
    await rig.produce(
      run.topic,
      transfers.map((transfer) => ({ key: transfer.from, value: JSON.stringify(transfer) })),
    )
    produced += 40
  }
  const survivors = await putThroughUpheaval({
    groupId: run.groupId,
    start: () => startExample(t, 'exactly-once', { ...run, kafka: shortTimeouts }),
    feed,
    progress: async () => Number((await rig.committed(run.groupId, run.topic)).reduce((sum, offset) => sum + offset)),
  })
  await rig.caughtUp(run.groupId, run.topic)
  await expectCleanStop(...survivors)
  await until(async () => (await rig.readTopic(ledger)).length >= produced * 2, { intervalMs: 500 })
  expect((await rig.readTopic(ledger)).length).toBe(produced * 2)

  const printed = await runJava('org.apache.kafka.tools.consumer.ConsoleConsumer', [
    ...['--bootstrap-server', rig.brokers.join(), '--topic', ledger, '--from-beginning'],
    ...['--isolation-level', 'read_committed', '--property', 'print.key=true', '--max-messages', `${produced * 2}`],
  ])
  const entries = printed
    .split('\n')
    .filter((line) => line.includes('\t'))
    .map((line) => line.split('\t'))
  const byAccount = Map.groupBy(entries, ([account]) => account!)
  expect(byAccount.size).toBe(16)
  for (const [account, ofAccount] of byAccount) {
    const expected = range(produced / 8).map((i) => i * 8 + Number(account.at(-1)))
    expect(ofAccount.map(([, entry]) => Number(JSON.parse(entry!).transfer))).toEqual(expected)
  }
  expect((await rig.readTopic(`${run.topic}.dlt`)).map(({ value }) => String(value))).toEqual(['not a transfer'])
})
