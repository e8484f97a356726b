import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { json } from '../../src/records/deserializers.ts'
import type { KafkaRecord } from '../../src/records/record.ts'
import { RecordDecoder } from '../../src/records/record-decoder.ts'
import { encodeBatch } from './batches.ts'
import { openChunk } from './read.ts'

const segmentOf = (texts: (string | null)[]) => {
  const records = texts.map((text, i) => ({ offset: BigInt(i), key: texts.at(-1 - i), value: text }))
  return openChunk([encodeBatch(records)], 0n, BigInt(texts.length)).next()!
}

function outcome(read: () => unknown) {
  try {
    return read()
  } catch {
    return 'refused'
  }
}

test('a record gets what JSON.parse makes of it alone, whatever its neighbours are and in whatever order it is read', async () => {
  const text = fc.oneof(
    { weight: 30, arbitrary: fc.json({ stringUnit: 'grapheme', maxDepth: 2 }) },
    // Halves that would be valid if they ran together, and what ends a run.
    fc.constantFrom('', '1', '[1', ',2]', '"', '{"a":', null, JSON.stringify('long'.repeat(200))),
  )
  const segments = fc.array(fc.array(text, { minLength: 1, maxLength: 100, size: 'max' }), {
    minLength: 1,
    maxLength: 2,
  })
  const reads = fc.array(fc.record({ segment: fc.nat(), from: fc.nat(), count: fc.nat(100) }), { minLength: 1 })
  const property = fc.property(segments, reads, (written, steps) => {
    const opened = written.map(segmentOf)
    const decoder = new RecordDecoder(json(), json())
    for (const step of steps) {
      const texts = written[step.segment % written.length]!
      const from = step.from % texts.length
      for (let i = from; i < Math.min(from + step.count, texts.length); i++) {
        const expected = outcome(() => [texts.at(-1 - i), texts[i]].map((each) => JSON.parse(each ?? 'null')))
        const actual = outcome(() => {
          const { key, value } = decoder.decode(opened[step.segment % written.length]!, i) as KafkaRecord<
            unknown,
            Record<string, unknown>
          >
          return [key, value]
        })
        expect(actual).toEqual(expected)
      }
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 100 })
}, 120_000)

test.each([
  ['run together, while another splits', ['{"a":[1', '2]}', '1,0,2']],
  ['share a string', ['"a', 'b"', '1,0,2']],
  ['add elements', ['1,0,2']],
  ['end the array', ['1]', '[2']],
  ['are objects that meet in an array', ['{"a":[{}', '{}]}', '{},{}']],
  ['are halves of an object', ['{"a":1', '"b":2}', '{},{}']],
  ['are objects that share a string', ['{"a":"', '{"}', '{},{}']],
  ['are several objects', ['{},{}']],
])('malformed values that %s are refused, and their neighbours are not', (_, malformed) => {
  const texts = ['{"first":1}', ...malformed, '{"last":1}']
  const segment = segmentOf(texts)
  const decoder = new RecordDecoder(undefined, json())
  const values = texts.map((_, i) => outcome(() => (decoder.decode(segment, i) as KafkaRecord).value))
  expect(values).toEqual([{ first: 1 }, ...malformed.map(() => 'refused'), { last: 1 }])
})

test('objects without arrays, which need no fence, are told from any mix of their pieces', async () => {
  const text = fc.oneof(
    fc.nat().map((n) => `{"n":{"m":${n}}}`),
    fc.constantFrom(
      '',
      '{},{}',
      '{},1',
      '{}]',
      '{"a":',
      '{"a":1',
      '"b":2}',
      '{}}',
      '{"a":"',
      '{"}',
      '{"a":[{}',
      '{}]}',
    ),
  )
  const property = fc.property(fc.array(text, { minLength: 2, maxLength: 5 }), (texts) => {
    const segment = segmentOf(texts)
    const decoder = new RecordDecoder(undefined, json())
    const values = texts.map((_, i) => outcome(() => (decoder.decode(segment, i) as KafkaRecord).value))
    expect(values).toEqual(texts.map((each) => outcome(() => JSON.parse(each))))
  })
  await fc.assert(property, { seed: 1, numRuns: 5000 })
}, 120_000)

test('values that lie about as far apart as a run reaches are not mixed up', () => {
  for (let keyBytes = 32_700; keyBytes < 32_800; keyBytes++) {
    const records = [1, 2].map((n) => ({ offset: BigInt(n - 1), key: 'k'.repeat(keyBytes), value: `${n}` }))
    const segment = openChunk([encodeBatch(records)], 0n, 2n).next()!
    const decoder = new RecordDecoder(undefined, json())
    expect([0, 1].map((i) => (decoder.decode(segment, i) as KafkaRecord).value)).toEqual([1, 2])
  }
})

test('a record that is read again gets a value of its own', () => {
  const segment = segmentOf(Array(20).fill('{"seen":false}'))
  const decoder = new RecordDecoder(undefined, json())
  for (let i = 0; i < 20; i++) {
    for (let attempt = 0; attempt < (i % 7 === 6 ? 2 : 1); attempt++) {
      const { value } = decoder.decode(segment, i) as KafkaRecord<unknown, Record<string, unknown>>
      expect(value).toEqual({ seen: false })
      value.seen = true
    }
  }
})
