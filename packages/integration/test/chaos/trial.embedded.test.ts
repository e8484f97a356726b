import { HistoryWriter } from '@heddle/testing'
import { expect, test } from 'vitest'
import { startTrial } from '../guarantees/trials.ts'

const origin = { partition: 0, offset: 0n }

/** Judges a run whose one record ended as a dead letter. */
async function judgeDeadLetter(t, delivery, step, { attempted }) {
  const trial = await startTrial(t, { partitions: 1, delivery })
  await trial.produce([step])
  using history = new HistoryWriter(trial.directory)
  if (attempted) await history.handle({ topic: trial.topic, ...origin }, () => Promise.reject()).catch(() => {})
  return await trial.judge({}, [{ topic: trial.deadLetterTopic, partition: 0, origin }])
}

test.for([
  ['at-least-once', 'a sound record', {}, true],
  ['at-least-once', 'a bad record that never ran', { misdeed: 'throw' }, false],
  ['at-most-once', 'a record that never ran', {}, false],
])('under %s, a dead letter of %s fails the trial', async ([delivery, , step, attempted], t) => {
  expect(await judgeDeadLetter(t, delivery, step, { attempted })).toMatchObject({
    ok: false,
    problems: ['1 records were dead-lettered without cause.'],
  })
})

test.for([
  ['at-least-once', 'a bad record that failed', { misdeed: 'throw' }],
  ['at-most-once', 'a sound record that was cut short', {}],
])('under %s, a dead letter of %s passes', async ([delivery, , step], t) => {
  expect(await judgeDeadLetter(t, delivery, step, { attempted: true })).toMatchObject({ ok: true })
})

test('a member that does not answer fails the wait for its report', async (t) => {
  const member = (await startTrial(t, { partitions: 1 })).join()
  await member.freezeUntil(() => expect(member.report(50)).rejects.toThrow('member-1 gave no report in 50 ms'))
})
