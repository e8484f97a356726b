import { createProcessor, NonRetryableError } from 'heddle'
import { pino } from 'pino'
import { expect, onTestFinished, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { heddleHere } from './heddle-here.ts'

test('a large record with a huge error fails and is replayed 20 times without growing', {
  timeout: 120_000,
}, async () => {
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
    logger: pino({ level: 'silent' }),
  })
  await processor.start()
  onTestFinished(() => processor.stop())

  for (let trips = 0; trips <= 20; trips++) {
    await until(async () => (await rig.endOffsets(dlt))[0] > trips)
    if (trips < 20) await heddleHere('dlq', 'replay', '--brokers', rig.brokers.join(), '--topic', dlt)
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
