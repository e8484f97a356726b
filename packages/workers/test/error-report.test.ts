import { messageOf } from '@heddle/core/errors'
import { expect, test } from 'vitest'
import { reportError } from '../src/protocol/error-report.ts'

test.for([
  [Buffer.from('secret'), '[Buffer [Uint8Array]] was thrown'],
  [['secret'], '[Array] was thrown'],
  [{ toString: () => 'secret' }, '[Object] was thrown'],
  [undefined, 'undefined was thrown'],
  ['no luck', 'no luck'],
])('what is thrown in place of an error is named, and its contents are not shown: %#', ([thrown, message]) => {
  expect(messageOf(thrown)).toBe(message)
  expect(reportError(thrown)).toEqual({ name: 'Error', message })
})

test('an AggregateError with no message gives those of its errors', () => {
  const refused = new AggregateError([new Error('refused by ::1'), new Error('refused by 127.0.0.1')])
  expect(messageOf(refused)).toBe('refused by ::1; refused by 127.0.0.1')
})
