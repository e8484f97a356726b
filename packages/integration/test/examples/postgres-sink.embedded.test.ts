import { DeserializationError } from 'heddle/handler'
import { expect, test } from 'vitest'
import handler from '../../../examples/src/postgres-sink/handler.ts'

test('the sink dead-letters a record that cannot be read, unless the trouble is transient', () => {
  const record = { topic: 'orders', partition: 0, offset: 0n }
  const choiceFor = (cause) => handler.onError(new DeserializationError(record, 'value', cause))
  expect(choiceFor(new Error('not JSON'))).toBe('dead-letter')
  expect(choiceFor(Object.assign(new Error('the registry is down'), { transient: true }))).toBe('retry')
})
