import { stripVTControlCharacters } from 'node:util'
import { expect, test } from 'vitest'
import { Progress } from '../src/run/progress.ts'
import { table } from '../src/terminal/table.ts'
import { blocked, fakeProcessor } from './fake-processor.ts'

const status = (fields) => ({ ...fakeProcessor().now, ...fields })

test('under --until-end, the bar and the time left follow what remains', () => {
  const progress = new Progress()
  expect(progress.render(status({ lag: 0 }), 0)).not.toContain('%')
  progress.render(status({ remaining: 1000 }), 1000)
  const frame = stripVTControlCharacters(progress.render(status({ remaining: 750 }), 6000))
  expect(frame.split('\n')[0]).toBe(`${'█'.repeat(6)}${'░'.repeat(18)} 25%, 15s left`)
})

test('a blocking record is named, with its error as text on one line', () => {
  const frame = new Progress().render(status({ partitions: [blocked(7, 'a\u001b[2J\nb')] }), Date.now())
  expect(frame).toContain(String.raw`orders-7 is blocked at offset 100 for 1m 30s: a\u001b[2J\nb`)
})

test('a byte-order mark, which makes a value invalid JSON, can be seen in a table', () => {
  expect(table(['VALUE'], [['\ufeff{}']])).toContain('\\ufeff{}')
})
