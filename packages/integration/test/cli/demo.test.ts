import { expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { heddle } from './heddle.ts'

test('the demo hands partitions over with nothing lost, repeated or out of order, and cleans up', async () => {
  const cluster = rig.kind === 'kafka' ? ['--brokers', rig.brokers.join()] : []
  const child = heddle(['demo', '--records', '20000', '--json', ...cluster])
  const result = JSON.parse(await child.output())
  expect(result).toMatchObject({
    records: 20_000,
    lost: 0,
    repeated: 0,
    outOfOrder: 0,
    members: [{ partitions: 6 }, { partitions: 6 }],
  })
  for (const { handled } of result.members) expect(handled).toBeGreaterThan(0)
  // A broker hears of a deletion after the controller has confirmed it.
  const [topic] = /heddle-demo-\w+/.exec(child.stderr)
  await until(async () => !(await rig.admin.listTopics()).includes(topic))
})
