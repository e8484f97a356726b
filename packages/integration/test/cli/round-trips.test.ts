import { replayCommand } from '@heddle/cli/dlq/replay-command'
import { createProcessor, NonRetryableError } from 'heddle'
import { expect, onTestFinished, test, vi } from 'vitest'
import { rig, until } from '../../src/rig.ts'

test('a large record with a huge error fails and is replayed 20 times without growing', async () => {
  const [topic, dlt] = await Promise.all([rig.createTopic(1), rig.createTopic(1)])
  const value = Buffer.alloc(1_000_000, 'order')
  await rig.produce(topic, [{ key: 'k', value, headers: { trace: 'abc' } }])
  const handle = () => Promise.reject(new NonRetryableError('x'.repeat(2_000_000)))
  const processor = createProcessor({
    brokers: rig.brokers,
    groupId: rig.name(),
    topics: [topic],
    deadLetter: { topic: dlt },
    handler: { handle },
  })
  await processor.start()
  onTestFinished(() => processor.stop())

  // In this process, since twenty starts of the command would take long.
  const printed = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
  onTestFinished(() => printed.mockRestore())
  for (let trips = 0; trips <= 20; trips++) {
    await until(async () => (await rig.endOffsets(dlt))[0] > trips)
    if (trips < 20) await replayCommand({ brokers: rig.brokers, topic: dlt }, new AbortController().signal)
  }

  const letters = await rig.readTopic(dlt)
  const names = (letter) => letter.headers.map(([name]) => name)
  expect(letters).toHaveLength(21)
  expect(letters[20].value.equals(value)).toBe(true)
  expect(names(letters[20])).toEqual(names(letters[1]))
  expect(letters[20].headers.slice(0, 2)).toEqual([
    ['trace', Buffer.from('abc')],
    ['heddle-replays', Buffer.from('20')],
  ])
  expect(letters[20].headers.reduce((sum, [, bytes]) => sum + bytes.length, 0)).toBeLessThan(8192)
})
