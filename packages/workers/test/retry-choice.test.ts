import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { backoffMs, judge } from '../src/failures/retry-choice.ts'
import { errorChoices } from '../src/handler/handler.ts'
import { NonRetryableError, RetryAfterError } from '../src/handler/handler-errors.ts'

const retry = { maxAttempts: 3, initialDelayMs: 100, maxDelayMs: 1000 }
const errors = {
  ordinary: new Error('failed'),
  undefined: undefined,
  'non-retryable': new NonRetryableError('bad'),
  undecodable: { code: 'HEDDLE_DESERIALIZATION' },
  transient: { transient: true },
  'registry down': { code: 'HEDDLE_DESERIALIZATION', transient: true },
}

test.each([
  ['ordinary', 2, undefined, 'retry', 'retry'],
  ['undefined', 1, undefined, 'retry', 'retry'],
  ['ordinary', 3, undefined, 'dead-letter', 'blocked'],
  ['non-retryable', 1, undefined, 'dead-letter', 'blocked'],
  ['undecodable', 1, undefined, 'dead-letter', 'blocked'],
  ['transient', 99, undefined, 'blocked', 'blocked'],
  ['registry down', 99, undefined, 'retry', 'retry'],
  ['non-retryable', 99, 'retry', 'retry', 'retry'],
  ['ordinary', 1, 'dead-letter', 'dead-letter', 'blocked'],
  ['ordinary', 1, 'skip', 'skip', 'skip'],
  ['ordinary', 1, 'stop', 'stop', 'stop'],
] as const)(
  'error %s, attempt %i, onError %s: %s with a dead-letter topic and %s without',
  (name, attempt, choice, ...outcomes) => {
    const outcome = (deadLetterTopic?: string) =>
      judge({ error: errors[name], at: 0 }, attempt, choice, { retry, delivery: 'at-least-once', deadLetterTopic })
        .outcome
    expect([outcome('dead'), outcome()]).toEqual(outcomes)
  },
)

test('a blocked record is tried again, unless that is useless or would kill another thread', () => {
  const policy = { retry, delivery: 'at-least-once', deadLetterTopic: undefined } as const
  const again = (error: unknown, killedThread = false) =>
    judge({ error, at: 0, killedThread }, 3, undefined, policy).again
  expect([again(errors.ordinary), again(errors['non-retryable']), again(errors.ordinary, true)]).toEqual([
    true,
    false,
    false,
  ])
})

test('only onError skips a record, and at most once no handler runs again', async () => {
  const policies = fc.record({
    retry: fc.constant(retry),
    delivery: fc.constantFrom('at-least-once', 'at-most-once', 'exactly-once'),
    deadLetterTopic: fc.constantFrom('dead', undefined),
  })
  const choices = fc.constantFrom(undefined, ...errorChoices)
  const thrown = fc.constantFrom(...Object.values(errors))
  const property = fc.property(
    thrown,
    fc.integer({ min: 1, max: 5 }),
    choices,
    policies,
    (error, attempt, choice, policy) => {
      const { outcome, again } = judge({ error, at: 0 }, attempt, choice, policy)
      expect(outcome === 'skip').toBe(choice === 'skip')
      if (policy.deadLetterTopic === undefined) expect(outcome).not.toBe('dead-letter')
      if (policy.delivery !== 'at-most-once') expect(outcome).not.toBe('lost')
      else if (error !== errors['registry down']) expect(again).toBe(false)
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 1000 })
})

test('the delay doubles up to its limit, less up to a quarter of jitter', () => {
  const delays = (random: number) =>
    [1, 2, 3, 5, 5000].map((attempt) => backoffMs(errors.ordinary, attempt, retry, random))
  expect(delays(0)).toEqual([100, 200, 400, 1000, 1000])
  expect(delays(1)).toEqual([75, 150, 300, 750, 750])
})

test.each([
  [5000, 5000],
  [0, 0],
  [Infinity, 2 ** 31 - 1],
  [-1, 100],
  [Number.NaN, 100],
])('an error that asks for %d ms gets %d', (asked, given) => {
  expect(backoffMs(new RetryAfterError('later', asked), 1, retry, 0)).toBe(given)
})
