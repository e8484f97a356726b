import { schemaRegistry } from '@heddle/core/registry/schema-registry'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { startApicurio } from './apicurio.ts'

let registry: Awaited<ReturnType<typeof startApicurio>>

beforeAll(async () => {
  registry = await startApicurio()
}, 300_000)

afterAll(() => registry?.stop())

// Payloads are spelled out from each format's specification, so that no decoder here is its own witness.
const framed = (id: number, ...parts: (number[] | string)[]) =>
  Buffer.concat([Buffer.of(0, 0, 0, 0, id), ...parts.map((part) => Buffer.from(part))])
const decode = async (bytes: Buffer) =>
  schemaRegistry({ url: registry.url, validateJson: true }).deserialize(bytes, undefined as never)
const record = (name: string, fields: Record<string, unknown>) => ({
  type: 'record',
  namespace: 'shop',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
})

test('Avro decodes through two levels of references, one of them shared', async () => {
  await registry.register('money', 'AVRO', record('Money', { cents: 'long' }))
  await registry.register('line', 'AVRO', record('Line', { sku: 'string', price: 'shop.Money' }), {
    'shop.Money': 'money',
  })
  const order = record('Order', { lines: { type: 'array', items: 'shop.Line' }, total: 'shop.Money' })
  const id = await registry.register('order', 'AVRO', order, { 'shop.Line': 'line', 'shop.Money': 'money' })
  expect(await decode(framed(id, [2, 6], 'tea', [0xac, 0x02, 0, 5]))).toEqual({
    lines: [{ sku: 'tea', price: { cents: 150n } }],
    total: { cents: -3n },
  })
})

test('Protobuf decodes the message that the indexes name, with references and well-known types', async () => {
  await registry.register('price', 'PROTOBUF', 'syntax = "proto3"; package shop.v1; message Price { int64 cents = 1; }')
  const proto = `syntax = "proto3";
    package shop.v1;
    import "price.proto";
    import "google/protobuf/timestamp.proto";
    enum State { OPEN = 0; PAID = 1; }
    message Ping { string from_host = 1; }
    message Sale {
      Price price = 1;
      google.protobuf.Timestamp at = 2;
      State state = 3;
      enum Reason { NONE = 0; }
      message Note { string text = 1; }
      message Refund { repeated int32 lines = 1; }
    }`
  const id = await registry.register('sale', 'PROTOBUF', proto, { 'price.proto': 'price' })
  expect(await decode(framed(id, [0], [0x0a, 1], 'a'))).toEqual({ from_host: 'a' })
  expect(await decode(framed(id, [2, 2], [0x0a, 3, 0x08, 0x96, 0x01, 0x12, 2, 0x08, 9, 0x18, 1]))).toEqual({
    price: { cents: 150n },
    at: { seconds: 9n, nanos: 0 },
    state: 'PAID',
  })
  expect(await decode(framed(id, [4, 2, 2], [0x0a, 2, 7, 8]))).toEqual({ lines: [7, 8] })
})

test('JSON is checked against its schema and the one that it refers to', async () => {
  const $schema = 'http://json-schema.org/draft-07/schema#'
  await registry.register('address', 'JSON', { $schema, type: 'object', required: ['city'] })
  const customer = { $schema, type: 'object', properties: { address: { $ref: 'address.json' } } }
  const id = await registry.register('customer', 'JSON', customer, { 'address.json': 'address' })
  expect(await decode(framed(id, '{"address":{"city":"Zürich"}}'))).toEqual({ address: { city: 'Zürich' } })
  await expect(decode(framed(id, '{"address":{}}'))).rejects.toThrow('required')
})

test('an unknown id fails for good, while a wrong path is a reason to try again', async () => {
  await expect(decode(framed(200))).rejects.toMatchObject({ code: 'HEDDLE_SCHEMA_NOT_FOUND' })
  const misdirected = schemaRegistry({ url: `${registry.url}/wrong` })
  await expect(misdirected.deserialize(framed(1), undefined as never)).rejects.toMatchObject({ transient: true })
})
