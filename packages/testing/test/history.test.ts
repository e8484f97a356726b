import { spawnSync } from 'node:child_process'
import { appendFileSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { checkHistory, HistoryWriter, readHistory } from '../src/index.ts'

/**
 * A history of one partition. `keys` has a letter per record, '-' for no key. The script's steps:
 * A3 handles 3 in member A, A3! fails it, A3( and A3) enter and leave it, A3,4 is a batch; A+ assigned, A- revoked,
 * A? lost, A* crashed; c3 commit, s3 seek, d3 dead letter, x3 aborted, o3 output, p3 output to another sink.
 */
function history(keys, script) {
  const place = { topic: 't', partition: 0 }
  const events = [...keys].map((key, i) => ({
    type: 'produced',
    ...place,
    offset: `${i}`,
    key: key === '-' ? undefined : key,
  }))
  for (const step of script.split(' ')) {
    const [, who, offsets, mark] = /^(.)([\d,]*)(.?)$/.exec(step)
    const type = { c: 'committed', s: 'sought', d: 'dead-lettered', x: 'aborted', o: 'output', p: 'output' }[who]
    if (type) events.push({ type, ...place, offset: offsets, sink: who })
    else if (!offsets)
      events.push({
        type: { '+': 'assigned', '-': 'revoked', '?': 'lost', '*': 'crashed' }[mark],
        ...place,
        member: who,
      })
    else {
      const call = { member: who, call: offsets }
      if (mark !== ')')
        for (const offset of offsets.split(',')) events.push({ type: 'started', ...place, ...call, offset })
      if (mark !== '(') events.push({ type: 'ended', ...call, ok: mark !== '!' })
    }
  }
  return events.map((event, at) => ({ ...event, at }))
}

const nonZero = (counts) => Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0))
const byKey = { ordering: 'key' }
const atMostOnce = { delivery: 'at-most-once' }
const exactlyOnce = { delivery: 'exactly-once' }

describe('a sound run passes', () => {
  test.each([
    ['a clean hand-over', 'aaaa', 'A+ A0 A1 c2 A- B+ B2 B3 c4', {}, {}],
    ['a retry', 'aa', 'A0! A0! A0 A1 c2', {}, {}],
    ['a retry that writes its outputs again', 'aa', 'A0,1! A0,1 c2 o0 o1 o0 o1', {}, {}],
    ['a dead letter that is logged after the commit', 'aaa', 'A0 A1! A2 c3 d1', {}, {}],
    ['a dead letter that never reached a handler', 'aaa', 'A0 A2 c3 d1', {}, {}],
    ['repeats after a crash, which are counted', 'aaa', 'A+ A0 A1 A* B+ B0 B1 B2 c3', {}, { repeats: 2 }],
    ['a frozen member that wakes and works on', 'aaa', 'A+ A0 A1( B+ B0 B1 B2 A1) A2 A? c3', {}, { repeats: 3 }],
    [
      'a frozen member that wakes after its lane has ended',
      'aa',
      'A+ B+ B0 B1 c2 A0 A? o0 o1 o0',
      {},
      { repeats: 1, order: 2 },
    ],
    ['a replay that ends at a dead letter', 'aa', 'A+ A0 A1 A* B+ B0 B1! d1 c2', {}, { repeats: 2 }],
    ['a replay that is still under way', 'aa', 'A+ A0 A1 A* B+ B0', { drained: false }, { repeats: 1 }],
    ['a replay whose outputs go to other sinks', 'aa', 'A+ A0 A1 A* A0 A1 c2 p0 o1 o0 p1', {}, { repeats: 2 }],
    ['a call that died with its thread', 'aab', 'A+ A0 A1( A0 A1,2 c3', {}, { repeats: 1 }],
    ['keys that overtake and overlap each other', 'abab', 'A0( A1 A3 A0) A2 c4', byKey, {}],
    ['records with no key in any order', '--', 'A1( A0 A1) c2', byKey, {}],
    ['a next owner that skips finished work', 'abab', 'A+ A1 A3 A- B+ B0 B2 c4', byKey, {}],
    ['any order when none is promised', 'aaa', 'A2( A1 A0 A2) c3', { ordering: 'none' }, {}],
    ['a failed batch that is split', 'aaaa', 'A0,1,2,3! A0,1 A2,3! A2! A3 d2 c4', {}, {}],
    ['a seek back', 'aaa', 'A0 A1 c2 s0 A0 c1 A1 A2 c3', {}, { repeats: 2 }],
    ['a seek forward', 'aaaa', 'A0 s3 A3 c4', {}, {}],
    ['an aborted record that stays hidden', 'aaa', 'x1 A0 A2 c3', {}, {}],
    ['a run that was not drained', 'aaa', 'A0 c1', { drained: false }, {}],
    ['at most once, a commit ahead and a failure', 'aa', 'c2 A0! A1', atMostOnce, {}],
    ['at most once, a window lost in a crash', 'aaaa', 'A+ c3 A0 A* B+ c4 B3', atMostOnce, { lost: 2 }],
    ['at most once, a window given back', 'aaa', 'A+ c3 A0 c1 A- B+ c3 B1 B2', atMostOnce, { commitOrder: 1 }],
    [
      'at most once, a frozen member that runs its window late',
      'aaa',
      'A+ c2 A0 B+ c3 B2 A1 A?',
      atMostOnce,
      { order: 1 },
    ],
    ['exactly once, a rewind after an abort', 'aa', 'A0 A1 A0 A1 c2 o0 o1', exactlyOnce, { repeats: 2 }],
  ])('%s', (_, keys, script, options, counts) => {
    const report = checkHistory(history(keys, script), options)
    expect(report.violations).toEqual([])
    expect(report.ok).toBe(true)
    expect(nonZero(report.counts)).toEqual(counts)
  })
})

describe('a planted fault is caught', () => {
  test.each([
    ['a commit past a record that nobody handled', 'ab', 'A1 c2', byKey, { lost: 1 }],
    ['a commit past a failed record', 'aa', 'A0 A1! c2', {}, { lost: 1 }],
    ['a commit ahead of work that then finishes', 'aa', 'A0 A1( c2 A1)', {}, { lost: 1 }],
    ['a loss that a crash does not excuse', 'aa', 'A+ A0 c2 A*', {}, { lost: 1 }],
    ['a drain that stops short', 'aaa', 'A0 c1', {}, { unseen: 2 }],
    ['an aborted record in a handler', 'aa', 'x1 A0 A1 c2', {}, { abortedRead: 1 }],
    ['no drain on revoke', 'aa', 'A+ A0 c1 A1( A- B+ B1 A1) c2', {}, { repeats: 1 }],
    ['no commit on revoke', 'aa', 'A+ A0 A1 A- B+ B0 B1 c2', {}, { repeats: 2 }],
    ['a repeat that only a later crash could excuse', 'a', 'A+ A0 A- B+ B0 B- A* B* c1', {}, { repeats: 1 }],
    ['two records of a key at once', 'aa', 'A0( A1 A0) c2', byKey, { order: 1 }],
    ['one key on two threads across a rebalance', 'aa', 'A+ A0( A? A+ A0,1 A0) c2', byKey, { order: 2 }],
    ['two records of a key swapped', 'aba', 'A2 A1 A0 c3', byKey, { order: 2 }],
    ['two keys swapped under partition order', 'ab', 'A1 A0 c2', {}, { order: 2 }],
    ['a lane that moves on while its record awaits a retry', 'aa', 'A0! A1 A0 c2', {}, { order: 1 }],
    ['a skipped record, reported once', 'aaaaa', 'A0 A2 A3 A4', {}, { order: 1, unseen: 1 }],
    ['a batch with a hole', 'aaa', 'A0,2', {}, { order: 1, unseen: 1 }],
    ['half of a split batch forgotten', 'aaa', 'A0,1! A1 A2', {}, { order: 1, unseen: 1 }],
    ['a next owner that starts too late', 'aaa', 'A+ A0 A- B+ B2', {}, { order: 1, unseen: 1 }],
    ['a replay that leaves its lane at an older record', 'aa', 'A+ A0 A1 A* B+ B0 c2', {}, { order: 1 }],
    ['the same after a thread has died', 'aba', 'A+ A0 A1 A2 A* A0 c3', byKey, { order: 1 }],
    ['a lane whose last output is an older one', 'aa', 'A+ A0 A1 A* A0 A1 c2 o0 o1 o0', {}, { order: 1 }],
    ['an output twice with no crash', 'aaa', 'A0 A1 A2 c3 o0 o1 o1 o2', {}, { repeats: 1 }],
    ['outputs swapped with no crash', 'aaa', 'A0 A1 A2 c3 o1 o0 o2', {}, { order: 1 }],
    ['at most once, an output twice after a crash', 'aa', 'A+ c2 A0 A1 A* o0 o0 o1', atMostOnce, { repeats: 1 }],
    ['at most once, outputs swapped', 'aa', 'c2 A0 A1 o1 o0', atMostOnce, { order: 1 }],
    ['a commit that falls', 'aa', 'A0 A1 c2 c1', {}, { commitOrder: 1 }],
    ['a second fall after one seek', 'aa', 'A0 A1 c2 s1 c1 c2 c1', {}, { commitOrder: 1 }],
    ['at most once, late work after a clean hand-over', 'aaa', 'A+ c2 A0 A- B+ c3 B2 A1', atMostOnce, { order: 1 }],
    ['at most once, a retry', 'a', 'c1 A0! A0', atMostOnce, { repeats: 1 }],
    ['at most once, a repeat after a crash', 'a', 'A+ A0( A* B+ c1 B0', atMostOnce, { repeats: 1 }],
    ['at most once, a loss in a clean stop', 'aa', 'A+ c2 A0 A-', atMostOnce, { lost: 1 }],
    [
      'at most once, a loss beyond the bound',
      'aaaa',
      'A+ c4 A0 A*',
      { ...atMostOnce, maxLostPerCrash: 2 },
      { lost: 1 },
    ],
    ['exactly once, an output twice', 'aa', 'A+ A0 A* B+ B0 B1 c2 o0 o0 o1', exactlyOnce, { repeats: 1 }],
    ['exactly once, an output missing', 'aa', 'A0 A1 c2 o0', exactlyOnce, { lost: 1 }],
    ['exactly once, outputs swapped', 'aa', 'A0 A1 c2 o1 o0', exactlyOnce, { order: 1 }],
  ])('%s', (_, keys, script, options, violated) => {
    const report = checkHistory(history(keys, script).reverse(), options)
    expect(nonZero(report.violated)).toEqual(violated)
    expect(report.ok).toBe(false)
  })

  test.each([
    [
      { key: 'k', value: 'one' },
      { key: 'k', value: 'two' },
    ],
    [
      { key: 'k', value: null },
      { key: 'k', value: '' },
    ],
    [
      { key: 'ab', value: 'c' },
      { key: 'a', value: 'bc' },
    ],
  ])('bytes that change from %j to %j', (sent, seen) => {
    const events = []
    const writer = new HistoryWriter(events)
    const place = { topic: 't', partition: 3, offset: 2n ** 53n + 1n }
    writer.produced({ ...place, ...sent })
    writer.handle({ ...place, raw: seen }, () => {})
    expect(checkHistory(events).violations).toEqual([
      { check: 'changedBytes', message: 'Offset 9007199254740993 of t-3 did not always have the same bytes.' },
    ])
  })
})

test('a report counts every violation, and lists ten of each kind', () => {
  const report = checkHistory(history('a'.repeat(25), 'A0 c25'))
  expect(report).toMatchObject({ produced: 25, handled: 1, violated: { lost: 24 } })
  expect(report.violations).toHaveLength(10)
})

test('a bad event or option is refused by name', () => {
  const [event] = history('a', 'c0')
  for (const change of [{ at: undefined }, { offset: 1 }, { type: 'made' }, { partition: undefined }]) {
    expect(() => checkHistory([{ ...event, ...change }])).toThrow(
      expect.objectContaining({ code: 'HEDDLE_INVALID_HISTORY' }),
    )
  }
  expect(() => checkHistory([], { ordering: 'keys' })).toThrow(/'ordering' must be one of/)
})

test('the writer passes on results and errors, and logs how each call ended', async () => {
  const events = []
  const writer = new HistoryWriter(events)
  const record = { topic: 't', partition: 0, offset: 0n }
  expect(writer.handle(record, () => 1)).toBe(1)
  expect(() => writer.handle(record, () => JSON.parse(''))).toThrow(SyntaxError)
  await expect(writer.handle(record, async () => 2)).resolves.toBe(2)
  await expect(writer.handle([record], () => Promise.reject(new Error('late')))).rejects.toThrow('late')
  expect(events.filter(({ type }) => type === 'ended').map(({ ok }) => ok)).toEqual([true, false, true, false])
})

test('processes write one history, and a killed one loses none of its events', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'heddle-history-'))
  onTestFinished(() => rmSync(directory, { recursive: true }))
  const record = (offset) => ({ topic: 't', partition: 0, offset, key: 'é', value: `${offset}` })
  const script = `
    import { HistoryWriter } from '${new URL('../src/index.ts', import.meta.url)}'
    const writer = new HistoryWriter(process.argv[1], { member: 'killed' })
    const record = (offset) => ({ topic: 't', partition: 0, offset, key: Buffer.from('é'), value: String(offset) })
    writer.handle(record(0n), () => {})
    writer.handle(record(1n), () => process.kill(process.pid, 'SIGKILL'))`
  expect(spawnSync(process.execPath, ['--input-type=module', '-e', script, directory]).signal).toBe('SIGKILL')
  const file = join(directory, readdirSync(directory)[0])
  appendFileSync(file, '{"type":"sta')

  const writer = new HistoryWriter(directory, { buffered: true })
  for (const offset of [0n, 1n]) {
    writer.produced(record(offset))
    writer.handle(record(offset), () => {})
  }
  writer.close()
  expect(checkHistory(await readHistory(directory), byKey)).toMatchObject({
    ok: true,
    handled: 2,
    counts: { repeats: 1 },
  })

  appendFileSync(file, '\n')
  await expect(readHistory(directory)).rejects.toMatchObject({ code: 'HEDDLE_INVALID_HISTORY' })
})
