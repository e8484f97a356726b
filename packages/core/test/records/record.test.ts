import { inspect, isDeepStrictEqual } from 'node:util'
import * as fc from 'fast-check'
import { describe, expect, expectTypeOf, test } from 'vitest'
import { z } from 'zod'
import { z as zod3 } from 'zod/v3'
import { bytes, type Deserializer, json, string } from '../../src/records/deserializers.ts'
import type { KafkaRecord } from '../../src/records/record.ts'
import { DeserializationError, RecordDecoder } from '../../src/records/record-decoder.ts'
import { encodeBatch, type TestRecord } from './batches.ts'
import { openChunk } from './read.ts'

const OFFSET = 2n ** 53n + 1n
const Order = z.object({ id: z.number(), note: z.string().default('none') })

function decode<Key, Value>(written: Omit<TestRecord, 'offset'>, key: Deserializer<Key>, value: Deserializer<Value>) {
  const segment = openChunk([encodeBatch([{ ...written, offset: OFFSET }])], OFFSET, OFFSET + 1n).next()!
  return new RecordDecoder(key, value).decode(segment, 0) as KafkaRecord<Key, Value>
}

const decodeValue = <Value>(value: string | null, using: Deserializer<Value>) => decode({ value }, bytes(), using).value

async function refusal(value: string | null, using: Deserializer<unknown>) {
  const decoding = async () => decode({ value }, bytes(), using)
  const error = await decoding().catch((thrown) => thrown)
  expect(error).toBeInstanceOf(DeserializationError)
  return error as DeserializationError
}

describe('a record', () => {
  const written = {
    timestamp: 17,
    key: 'k',
    value: '{"id":1}',
    headers: [
      ['a', '1'],
      ['b', null],
      ['a', '2'],
    ],
  } as const
  const make = (changes = {}) => decode({ ...written, ...changes }, string(), json())
  const fields = { topic: 'orders', partition: 3, offset: OFFSET, timestamp: 17, key: 'k', value: { id: 1 } }

  test('spreads into its fields and nothing else', () => {
    expect({ ...make() }).toEqual({ ...fields, headers: make().headers })
  })

  test('prints its fields and not its batch', () => {
    expect(inspect(make())).toMatch(/offset: 9007199254740993n,.*key: 'k',\s+value: \{ id: 1 \}/s)
    expect(inspect(make(), { depth: 9 })).not.toMatch(/segment|Int32Array/i)
  })

  test('compares by its contents, headers included', () => {
    expect(isDeepStrictEqual(make(), make())).toBe(true)
    expect(isDeepStrictEqual(make(), make({ key: 'other' }))).toBe(false)
    expect(isDeepStrictEqual(make(), make({ headers: [['a', '1']] }))).toBe(false)
  })

  test('passes through JSON with its offset exact', () => {
    expect(JSON.parse(JSON.stringify(make()))).toEqual({
      ...fields,
      offset: '9007199254740993',
      headers: written.headers,
    })
  })

  test('gives the last header of a name, or all of them, and tells null from missing', () => {
    const { headers } = make()
    expect([String(headers.get('a')), headers.get('b'), headers.get('c')]).toEqual(['2', null, undefined])
    expect(headers.getAll('a').map(String)).toEqual(['1', '2'])
  })

  test('keeps its raw bytes, on memory that is not shared', () => {
    const { raw } = make()
    expect(raw).toEqual({ key: Buffer.from('k'), value: Buffer.from('{"id":1}') })
    expect(raw.value!.buffer).toBeInstanceOf(ArrayBuffer)
  })
})

describe('deserializers', () => {
  test('pass a tombstone on as null, and keep it apart from an empty value', () => {
    const all: Deserializer<unknown>[] = [bytes(), string(), json(), json(Order.nullable())]
    expect(all.map((using) => decodeValue(null, using))).toEqual([null, null, null, null])
    expect([decodeValue('', bytes()), decodeValue('', string())]).toEqual([Buffer.alloc(0), ''])
  })

  test.each([
    ['zod 3', zod3.object({ state: zod3.enum(['paid']) })],
    ['zod 4', z.object({ state: z.enum(['paid']) })],
  ])('name the field that %s refuses, and not its value', async (_, schema) => {
    const { message } = await refusal('{"state":"SECRET"}', json(schema))
    expect(message).toContain('state')
    expect(message).not.toContain('SECRET')
  })

  test('say so when a schema meets a tombstone', async () => {
    expect((await refusal(null, json(Order))).message).toMatch(/tombstone.*nullable/)
  })

  test("give what the schema returns, with the schema's type", () => {
    expect(decodeValue('{"id":1}', json(Order))).toEqual({ id: 1, note: 'none' })
    expectTypeOf(json(Order)).toEqualTypeOf<Deserializer<{ id: number; note: string }>>()
    expectTypeOf(json<number>()).toEqualTypeOf<Deserializer<number | null>>()
    expectTypeOf(string()).toEqualTypeOf<Deserializer<string | null>>()
  })

  test('point to schemaRegistry when what should be JSON is in its framing', () => {
    const parse = (text) => () => json().deserialize(Buffer.from(text), undefined as never)
    expect(parse('\0\0\0\0\x07{}')).toThrow(/zero byte.*schemaRegistry/)
    expect(parse('{')).toThrow(/^it is not valid JSON at position 1$/)
  })

  test('read JSON that was saved with a byte-order mark', () => {
    const value = '\ufeff{"id":1}'
    expect(decodeValue(value, json())).toEqual({ id: 1 })
    expect(json().deserialize(Buffer.from(value), undefined)).toEqual({ id: 1 })
  })

  test.each([{ id: Number }, Order.shape, null])('refuse at once what is no schema: %#', (schema) => {
    expect(() => json(schema)).toThrow(expect.objectContaining({ code: 'HEDDLE_INVALID_OPTION' }))
  })

  test.each(['SECRET', '{"id":"SECRET"}', '{"id":1,SECRET}'])(
    'name the record, and not its contents: %s',
    async (value) => {
      const error = await refusal(value, json(Order))
      expect(error).toMatchObject({ code: 'HEDDLE_DESERIALIZATION', offset: OFFSET, transient: false })
      expect(error.message).toContain(`value at offset ${OFFSET} of orders-3`)
      expect(inspect(error, { depth: 9 })).not.toContain('SECRET')
      expect(String(error.raw.value)).toBe(value)
    },
  )

  test('may be asynchronous, and are told the topic, the part and the headers', async () => {
    const later: Deserializer<string> = {
      deserialize: async (data, { topic, part, headers }) => `${topic} ${part} ${headers.get('h')} ${data}`,
    }
    const record = await decode({ key: 'k', value: 'v', headers: [['h', 'x']] }, later, later)
    expect([record.key, record.value]).toEqual(['orders key x k', 'orders value x v'])
  })

  test('may reject with an error that says the record is not at fault', async () => {
    const down = { deserialize: () => Promise.reject(Object.assign(new Error('down'), { transient: true })) }
    expect((await refusal('v', down)).transient).toBe(true)
  })

  test('read any text, whether or not its neighbours are ASCII', async () => {
    const ascii = fc.string({ maxLength: 300, size: 'max' })
    const texts = (text: fc.Arbitrary<string>) => fc.array(text, { minLength: 1, maxLength: 12 })
    const batches = fc.oneof(texts(ascii), texts(fc.oneof(ascii, fc.string({ unit: 'grapheme' }))))
    const property = fc.property(batches, fc.constantFrom('none', 'lz4'), (values, codec) => {
      const written = values.map((text, i) => ({ offset: BigInt(i), key: text, value: JSON.stringify(text) }))
      const segment = openChunk([encodeBatch(written, { codec })], 0n, 12n).next()!
      const decoder = new RecordDecoder(string(), json())
      expect(values.map((_, i) => decoder.decode(segment, i))).toMatchObject(
        values.map((text) => ({ key: text, value: text })),
      )
    })
    await fc.assert(property, { seed: 1, numRuns: 200 })
  })
})
