import { execFile } from 'node:child_process'
import type { RequestListener } from 'node:http'
import { inspect, promisify } from 'node:util'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import type { Deserializer } from '../../src/records/deserializers.ts'
import { schemaRegistry } from '../../src/registry/schema-registry.ts'
import { startStandIn } from './stand-in.ts'

const framed = (id: number, payload: Uint8Array | number[] | string) =>
  Buffer.concat([Buffer.of(0, 0, 0, 0, id), Buffer.from(payload)])
const decode = (using: Deserializer<unknown>, bytes: Buffer | null) => using.deserialize(bytes, undefined as never)
const failureOf = async (using: Deserializer<unknown>, bytes: Buffer) => {
  try {
    await decode(using, bytes)
  } catch (error) {
    return error as Error & { code?: string; transient?: boolean }
  }
  throw new Error('It decoded')
}

const everything = {
  type: 'record',
  name: 'Everything',
  fields: Object.entries({
    at: { type: 'long', logicalType: 'timestamp-millis' },
    maybe: ['null', 'long'],
    flag: 'boolean',
    ratio: 'float',
    id: { type: 'fixed', name: 'Id', size: 2 },
    kind: { type: 'enum', name: 'Kind', symbols: ['A', 'B'] },
    tags: { type: 'map', values: 'string' },
    nulls: { type: 'array', items: 'null' },
    children: { type: 'array', items: 'Everything' },
  }).map(([name, type]) => ({ name, type })),
}
const proto = `syntax = "proto3"; import "google/type/date.proto"; import "confluent/meta.proto";
  message Due { google.type.Date day = 1 [(confluent.field_meta) = { doc: "x" }]; }`
const schemas = {
  'schemas/ids/1': { schema: '"string"' },
  'schemas/ids/2': { schemaType: 'JSON', schema: '{"properties":{"n":{"type":"number"}}}' },
  'schemas/ids/3': { schema: JSON.stringify(everything) },
  'schemas/ids/4': { schemaType: 'PROTOBUF', schema: proto },
  'schemas/ids/7': {
    schemaType: 'PROTOBUF',
    schema: `syntax = "proto3"; message M { optional int32 set = 1; optional int32 unset = 2; bytes raw = 3;
      oneof pay { string card = 4; string iban = 5; } map<string, uint64> counts = 6; M next = 7; bytes none = 8; }`,
  },
  'schemas/ids/5': { schema: '"bytes"' },
  'schemas/ids/6': {
    schemaType: 'JSON',
    schema: '{"$schema":"https://json-schema.org/draft/2020-12/schema","prefixItems":[{"type":"string"}]}',
  },
}
const hello = framed(1, [4, 0x68, 0x69])
const protobufImports = {
  'google/type/date.proto': 'syntax = "proto3"; package google.type; message Date { int32 year = 1; }',
}

test('records that wait for one schema share one lookup, and later ones are decoded without a promise', async () => {
  const registry = await startStandIn(schemas)
  const value = schemaRegistry({ url: registry.url })
  expect(await Promise.all([decode(value, hello), decode(value, hello)])).toEqual(['hi', 'hi'])
  expect(decode(value, hello)).toBe('hi')
  expect(decode(value, null)).toBeNull()
  expect(registry.requests).toHaveLength(1)
})

test.for([false, true])('JSON behind a byte order mark is read, with validateJson %s', async (validateJson) => {
  const value = schemaRegistry({ url: (await startStandIn(schemas)).url, validateJson })
  expect(await decode(value, framed(2, '\uFEFF{"n":1}'))).toEqual({ n: 1 })
})

test('every kind of Avro type is read, with each long as an exact bigint', async () => {
  const value = schemaRegistry({ url: (await startStandIn(schemas)).url })
  const maxLong = [0xfe, ...Array(8).fill(0xff), 0x01]
  const payload = [1, 2, ...maxLong, 1, 0, 0, 0xc0, 0x3f, 7, 8, 2, 1, 8, 2, 0x6b, 2, 0x76, 0, 4, 0, 0]
  expect(await decode(value, framed(3, payload))).toEqual({
    at: -1n,
    maybe: 2n ** 63n - 1n,
    flag: true,
    ratio: 1.5,
    id: Buffer.of(7, 8),
    kind: 'B',
    tags: { k: 'v' },
    nulls: [null, null],
    children: [],
  })
  expect(await decode(value, framed(5, [9, 9]))).toEqual(Buffer.of(9, 9))
})

test('Protobuf fields keep their presence, and missing ones get defaults', async () => {
  const value = schemaRegistry({ url: (await startStandIn(schemas)).url })
  const payload = [0, 0x08, 0, 0x1a, 1, 9, 0x2a, 1, 0x78, 0x32, 5, 0x0a, 1, 0x6b, 0x10, 3]
  expect(await decode(value, framed(7, payload))).toEqual({
    set: 0,
    raw: Buffer.of(9),
    pay: 'iban',
    iban: 'x',
    counts: { k: 3n },
    next: null,
    none: Buffer.alloc(0),
  })
})

test.each<[string, RequestListener]>([
  ['answers 500', (_, response) => response.writeHead(500).end('{}')],
  ['answers 401', (_, response) => response.writeHead(401).end()],
  ['answers 403', (_, response) => response.writeHead(403).end()],
  ['answers 429', (_, response) => response.writeHead(429).end()],
  ['is some other server', (_, response) => response.writeHead(404).end('<html>')],
  ['answers with a login page', (_, response) => response.end('<html>')],
  ['closes the connection', (request) => request.destroy()],
  ['says nothing', () => {}],
  ['stops in the middle of its answer', (_, response) => response.write('{')],
])('a registry that %s is a reason to try again', async (_, misbehave) => {
  const registry = await startStandIn(schemas)
  const value = schemaRegistry({ url: registry.url.replace('//', '//user:hunter2@'), timeoutMs: 300 })
  registry.override = misbehave
  const error = await failureOf(value, hello)
  expect(error).toMatchObject({ code: 'HEDDLE_REGISTRY_UNAVAILABLE', transient: true })
  expect(inspect(error)).not.toContain('hunter2')
  registry.override = undefined
  await vi.waitFor(async () => expect(await decode(value, hello)).toBe('hi'), 10_000)
})

test('credentials are sent, and a token function that hangs meets the deadline', async () => {
  const { url, requests } = await startStandIn(schemas)
  await decode(schemaRegistry({ url, auth: { username: 'a', password: 'b' }, headers: { 'x-pool': 'p' } }), hello)
  await decode(schemaRegistry({ url, auth: { token: async () => 't' } }), hello)
  expect(requests.map(({ headers }) => headers)).toMatchObject([
    { authorization: 'Basic YTpi', 'x-pool': 'p' },
    { authorization: 'Bearer t' },
  ])
  const hanging = schemaRegistry({ url, auth: { token: () => new Promise(() => {}) }, timeoutMs: 50 })
  expect(await failureOf(hanging, hello)).toMatchObject({ transient: true })
})

test.each([
  ['no framing', Buffer.from('secret'), "Confluent's framing"],
  ['an unknown schema id', framed(99, 'secret'), 'no schema 99'],
  ['an id with its top bit set', Buffer.from('\0\xff\xff\xff\xfesecret', 'latin1'), 'no schema -2'],
  ['Avro with bytes left over', framed(1, '\0secret'), 'AVRO schema 1'],
  [
    'Avro that claims 2^40 map entries',
    framed(3, [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 128, 128, 128, 128, 128, 64]),
    'AVRO schema 3',
  ],
  ['broken JSON', framed(2, '{"n": secret'), 'JSON schema 2'],
  ['JSON that breaks its schema', framed(2, '{"n":"secret"}'), '#/properties/n/type'],
  ['JSON that breaks a 2020-12 schema', framed(6, '[1,"secret"]'), '#/prefixItems/0/type'],
  ['a Protobuf message index out of range', framed(4, '\x02\x08secret'), 'PROTOBUF schema 4'],
])('a record with %s fails for good, and its contents stay out of the error', async (_, bytes, cause) => {
  const { url } = await startStandIn(schemas)
  const error = await failureOf(schemaRegistry({ url, validateJson: true, protobufImports }), bytes)
  expect(error.message).toContain(cause)
  expect(error.transient).toBeUndefined()
  expect(inspect(error)).not.toContain('secret')
})

test('random payloads are decoded or refused, and never hang', async () => {
  const value = schemaRegistry({ url: (await startStandIn(schemas)).url, protobufImports })
  await Promise.all([failureOf(value, framed(3, [])), failureOf(value, framed(4, []))])
  const byte = fc.oneof(fc.constantFrom(0, 2, 0xfe), fc.nat(255))
  const property = fc.property(fc.constantFrom(3, 4), fc.array(byte, { maxLength: 40, size: 'max' }), (id, payload) => {
    try {
      expect(decode(value, framed(id, payload))).toBeTypeOf('object')
    } catch (error) {
      expect((error as Error).message).toMatch(/^it does not match/)
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 3000 })
})

test('a Protobuf type that is built into the registry is named in the error, and can be supplied', async () => {
  const { url } = await startStandIn(schemas)
  const due = framed(4, [0, 0x0a, 2, 0x08, 30])
  expect(await failureOf(schemaRegistry({ url }), due)).toMatchObject({
    code: 'HEDDLE_SCHEMA_UNUSABLE',
    message: expect.stringMatching(/google\.type\.Date.*google\/type\/date\.proto.*protobufImports/),
  })
  expect(await decode(schemaRegistry({ url, protobufImports }), due)).toEqual({ day: { year: 30 } })
})

test('a Standard Schema checks and converts what was decoded', async () => {
  const { url } = await startStandIn(schemas)
  const value = schemaRegistry({ url, schema: z.object({ n: z.coerce.string().min(2) }) })
  expect(await decode(value, framed(2, '{"n":12}'))).toEqual({ n: '12' })
  expect(() => decode(value, framed(2, '{"n":1}'))).toThrow('fails its schema at n')
  expect(() => decode(value, null)).toThrow('tombstone')
})

test('a library that is not installed is named, and is a reason to try again', async () => {
  const { url } = await startStandIn(schemas)
  const script = `
    import { registerHooks } from 'node:module'
    registerHooks({ resolve: (name, context, next) => next(name === 'avsc' ? 'not-installed' : name, context) })
    const { schemaRegistry } = await import('${new URL('../../src/registry/schema-registry.ts', import.meta.url)}')
    await schemaRegistry({ url: '${url}' }).deserialize(Buffer.of(0, 0, 0, 0, 1, 0))
      .catch(({ code, transient, message }) => console.log(code, transient, message))`
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script])
  expect(stdout).toMatch(/^HEDDLE_MISSING_DEPENDENCY true .*npm install avsc/)
})

test.each([
  [undefined, 'object'],
  [{ url: 'localhost:8081' }, 'http://'],
  [{ url: 'http://localhost', timeout: 1 }, 'no option "timeout"'],
  [{ url: 'http://localhost', timeoutMs: 0 }, 'timeoutMs'],
  [{ url: 'http://localhost', auth: { username: 'a', password: undefined } }, 'auth.password is undefined'],
  [{ url: 'http://localhost', auth: { token: undefined } }, 'auth.token is undefined'],
  [{ url: 'http://localhost', auth: 'key:secret' }, '{ username, password }'],
  [{ url: 'http://a:8081,http://b:8081' }, 'one url'],
  [{ url: 'https://a, https://b' }, 'one url'],
  [{ url: 'https://a,https://b' }, 'one url'],
])('the options %j are refused by name', (options, cause) => {
  expect(() => schemaRegistry(options as never)).toThrow(
    expect.objectContaining({ code: 'HEDDLE_INVALID_OPTION', message: expect.stringContaining(cause) }),
  )
})
