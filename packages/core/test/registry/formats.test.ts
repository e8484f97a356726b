import descriptor from 'protobufjs/ext/descriptor.js'
import { describe, expect, test } from 'vitest'
import { avroDecoder } from '../../src/registry/avro.ts'
import { jsonDecoder } from '../../src/registry/json-schema.ts'
import { protobufDecoder } from '../../src/registry/protobuf.ts'

function registered(type: string, text: string, files: Record<string, string> = {}) {
  return { type, text, references: Object.entries(files).map(([name, text]) => ({ name, text })) }
}

describe('Avro', () => {
  const read = async (schema: object, payload: number[]) =>
    (await avroDecoder(registered('AVRO', JSON.stringify(schema))))(Buffer.from(payload))

  test.each([
    [['string', 'null'], null, [0, 2, 0x61]],
    [['null', 'string'], 'none', [2, 2, 0x61]],
    ['string', null, [2, 0x61]],
  ])('a field of type %j is read, though its default is %j', async (type, fallback, payload) => {
    const schema = { type: 'record', name: 'Order', fields: [{ name: 'note', type, default: fallback }] }
    expect(await read(schema, payload)).toEqual({ note: 'a' })
  })

  test.each(['my-server.public.orders', 'sales.2024'])('the namespace %s is accepted', async (namespace) => {
    const row = { type: 'record', name: 'Value', fields: [{ name: 'id', type: 'int' }] }
    const fields = [
      { name: 'before', type: row },
      { name: 'after', type: ['null', `${namespace}.Value`] },
    ]
    expect(await read({ type: 'record', name: 'Envelope', namespace, fields }, [2, 2, 4])).toEqual({
      before: { id: 1 },
      after: { id: 2 },
    })
  })

  test('a named type may be referred to by an object', async () => {
    const fields = [
      { name: 'from', type: { type: 'enum', name: 'State', symbols: ['OPEN', 'PAID'] } },
      { name: 'to', type: { type: 'State' } },
    ]
    expect(await read({ type: 'record', name: 'Change', fields }, [0, 2])).toEqual({ from: 'OPEN', to: 'PAID' })
  })

  const flag = { type: 'record', name: 'Flag', fields: [{ name: 'on', type: 'boolean' }] }

  test.each([
    ['a map key', { type: 'map', values: flag }, [2, 18, ...Buffer.from('__proto__'), 1, 0]],
    ['a field', { type: 'record', name: 'Row', fields: [{ name: '__proto__', type: flag }] }, [1]],
  ])('%s named __proto__ is kept, and lends the object no properties', async (_, schema, payload) => {
    const value = (await read(schema, payload)) as object
    expect(Object.entries(value)).toEqual([['__proto__', { on: true }]])
    expect('on' in value).toBe(false)
  })

  test.each(['', 'shop'])('a record may be named constructor, in the namespace "%s"', async (namespace) => {
    const fields = [
      { name: 'first', type: { ...flag, name: 'constructor' } },
      { name: 'second', type: ['null', `${namespace}.constructor`] },
    ]
    expect(await read({ type: 'record', name: 'Pair', namespace, fields }, [1, 2, 0])).toEqual({
      first: { on: true },
      second: { on: false },
    })
  })
})

describe('Protobuf', () => {
  const proto3 = (text: string) => `syntax = "proto3"; ${text}`
  const read = async (text: string, payload: number[], files?: Record<string, string>) =>
    (await protobufDecoder(registered('PROTOBUF', proto3(text), files)))(Buffer.from(payload))

  test('a name means the type in an enclosing scope, not one nested in another message', async () => {
    const text = `package shop.orders; import "common.proto";
      message Order { Id id = 1; State state = 2; }
      message Refund { message Id { string code = 1; } enum State { ASKED = 0; REFUSED = 1; } }`
    const common = proto3('package shop; message Id { int32 number = 1; } enum State { OPEN = 0; PAID = 1; }')
    expect(await read(text, [0, 0x0a, 2, 0x08, 7, 0x10, 1], { 'common.proto': common })).toEqual({
      id: { number: 7 },
      state: 'PAID',
    })
  })

  test.each([
    'map<string, Line> lines = 1;',
    `repeated .shop.Order.LinesEntry lines = 1;
     message LinesEntry { option map_entry = true; string key = 1; .shop.Line value = 2; }`,
  ])('a map is an object, however the registry spells it: %#', async (field) => {
    const text = `package shop; message Order { ${field} } message Line { int64 count = 1; }`
    expect(await read(text, [0, 0x0a, 7, 0x0a, 1, 0x6b, 0x12, 2, 0x08, 3])).toEqual({ lines: { k: { count: 3n } } })
    expect(await read(text, [0])).toEqual({ lines: {} })
  })

  test("the fields of Google's Value keep their names", async () => {
    const text = 'import "google/protobuf/struct.proto"; message Event { google.protobuf.Value detail = 1; }'
    expect(await read(text, [0, 0x0a, 3, 0x1a, 1, 0x61])).toEqual({
      detail: { kind: 'string_value', string_value: 'a' },
    })
  })

  describe.each([
    'map<string, string> tags = 1;',
    `repeated TagsEntry tags = 1;
     message TagsEntry { option map_entry = true; string key = 1; string value = 2; }`,
  ])('a record whose type is nested beside a map, in spelling %#', (map) => {
    const text = `package shop; message Order {
      ${map} message Line { string sku = 1; } message Remark { string note = 1; }
    }`
    const readAt = async (index: number, protobufType?: string) => {
      const decode = await protobufDecoder(registered('PROTOBUF', proto3(text)), { protobufType })
      return decode(Buffer.of(4, 0, index < 0 ? 1 : index * 2, 0x0a, 1, 0x61))
    }

    test('is read if only one type can be meant, whether or not the writer counted the map', async () => {
      expect(await readAt(0)).toEqual({ sku: 'a' })
      expect(await readAt(2)).toEqual({ note: 'a' })
      expect(await readAt(2, 'shop.Order.Line')).toEqual({ note: 'a' })
    })

    test.each([undefined, 'shop.Order'])('is refused if two can, with protobufType %s', async (name) => {
      await expect(readAt(1, name)).rejects.toThrow(/shop.Order.Line or shop.Order.Remark.*protobufType/)
    })

    test('is read as the one of the two that protobufType names', async () => {
      expect(await readAt(1, 'shop.Order.Line')).toEqual({ sku: 'a' })
      expect(await readAt(1, 'shop.Order.Remark')).toEqual({ note: 'a' })
    })

    test.each([-1, 3])('is refused at index %i, which names none', async (index) => {
      await expect(readAt(index)).rejects.toThrow(/name no message/)
    })
  })

  test('a payload with no message indexes is refused, and the error says so', async () => {
    await expect(read('message Order { int32 id = 1; }', [0x08, 1])).rejects.toThrow(/message indexes.*missing/)
  })

  test('a file that only passes on another stands for that one', async () => {
    const files = { 'order.proto': proto3('package shop; message Ping {} message Order { int32 id = 1; }') }
    const text = 'import "confluent/meta.proto"; import public "order.proto";'
    expect(await read(text, [2, 2, 0x08, 7], files)).toEqual({ id: 7 })
  })

  describe('as a descriptor in base64', () => {
    const { FileDescriptorProto } = descriptor
    const compiled = (file: object) =>
      Buffer.from(FileDescriptorProto.encode(FileDescriptorProto.fromObject(file)).finish()).toString('base64')
    const field = (name: string, number: number, type: string, rest = {}) => ({
      name,
      number,
      label: 'LABEL_OPTIONAL',
      ...(type.startsWith('.') ? { type: 'TYPE_MESSAGE', typeName: type } : { type: `TYPE_${type}` }),
      ...rest,
    })

    test('is read with its imports, maps, optional fields and nested messages', async () => {
      const money = {
        syntax: 'proto3',
        messageType: [{ name: 'Money', field: [field('cents', 1, 'INT64')] }],
        enumType: [{ name: 'State', value: [{ name: 'OPEN', number: 0 }] }],
      }
      const order = {
        name: 'Order',
        field: [
          field('unit_prices', 1, '.shop.Order.UnitPricesEntry', { label: 'LABEL_REPEATED', jsonName: 'unitPrices' }),
          field('at', 2, '.google.protobuf.Timestamp'),
          field('state', 3, '.State', { type: 'TYPE_ENUM' }),
          field('note', 4, 'STRING', { proto3Optional: true, oneofIndex: 0 }),
        ],
        oneofDecl: [{ name: '_note' }],
        nestedType: [
          {
            name: 'UnitPricesEntry',
            options: { mapEntry: true },
            field: [field('key', 1, 'STRING'), field('value', 2, '.Money')],
          },
          { name: 'Line', field: [field('count', 1, 'INT32')] },
        ],
      }
      const dependency = ['money.proto', 'google/protobuf/timestamp.proto', 'confluent/meta.proto']
      const text = compiled({ syntax: 'proto3', package: 'shop', dependency, messageType: [order] })
      const decode = await protobufDecoder(registered('PROTOBUF', text, { 'money.proto': compiled(money) }))
      expect(decode(Buffer.of(0, 0x0a, 7, 0x0a, 1, 0x6b, 0x12, 2, 0x08, 3, 0x12, 2, 0x08, 9, 0x18, 5))).toEqual({
        unit_prices: { k: { cents: 3n } },
        at: { seconds: 9n, nanos: 0 },
        state: 5,
      })
      expect(decode(Buffer.of(4, 0, 2, 0x08, 7))).toEqual({ count: 7 })
    })

    test("obeys its edition's features", async () => {
      const text = compiled({
        syntax: 'editions',
        edition: 'EDITION_2023',
        options: { features: { messageEncoding: 'DELIMITED' } },
        messageType: [{ name: 'Node', field: [field('next', 1, '.Node'), field('id', 2, 'INT32')] }],
      })
      const decode = await protobufDecoder(registered('PROTOBUF', text))
      expect(decode(Buffer.of(0, 0x0b, 0x10, 7, 0x0c))).toEqual({ id: 0, next: { id: 7, next: null } })
    })
  })
})

test.each<[string, object, unknown, unknown]>([
  ['a decimal multipleOf', { multipleOf: 0.01 }, 19.99, 19.995],
  ['a decimal multipleOf and a large number', { multipleOf: 0.01 }, 1_234_567_890.11, 1_234_567_890.111],
  ['a pattern with a needless escape', { pattern: '^\\d\\-\\d$' }, '1-2', '12'],
  ['a pattern with a Unicode class', { pattern: '^\\p{L}$' }, 'é', '1'],
  [
    'a property that every object inherits',
    { properties: { constructor: { type: 'string' } } },
    {},
    { constructor: 1 },
  ],
  ['a reference beside its $id', { $id: 'https://example.com/order.json', $ref: './count.json' }, 1, 'one'],
  ['a reference that opens with a dot', { $ref: './count.json' }, 1, 'one'],
])('a JSON schema with %s tells valid from invalid', async (_, schema, valid, invalid) => {
  const files = { './count.json': '{"type":"number"}' }
  const decode = await jsonDecoder(registered('JSON', JSON.stringify(schema), files), true)
  expect(decode(Buffer.from(JSON.stringify(valid)))).toEqual(valid)
  expect(() => decode(Buffer.from(JSON.stringify(invalid)))).toThrow(/^(#|.*count\.json)/)
})
