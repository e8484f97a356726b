import { Writer } from '@platformatic/kafka'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseFetchReply } from '../../src/fetch/fetch-reply.ts'

const seeded = { seed: 20_270_102, numRuns: 1000 }
const int64 = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)
const int16 = fc.integer({ min: -32_768, max: 32_767 })

const partition = fc.record({
  partition: fc.integer(),
  errorCode: int16,
  highWatermark: int64,
  lastStableOffset: int64,
  aborted: fc.array(fc.record({ producerId: int64, firstOffset: int64 }), { maxLength: 2 }),
  preferredReplica: fc.integer(),
  records: fc.uint8Array({ maxLength: 200, size: 'max' }).map((bytes) => Buffer.from(bytes)),
})
const replies = fc.record({
  version: fc.constantFrom(12, 13),
  topics: fc.array(fc.record({ key: fc.uuid(), partitions: fc.array(partition, { maxLength: 3 }) }), { maxLength: 3 }),
})
type Reply = typeof replies extends fc.Arbitrary<infer Value> ? Value : never

function encode({ version, topics }: Reply): Buffer {
  const unknownTag = Buffer.from([1, 9, 2, 0xff, 0xff])
  const writePartition = (writer: Writer, one: Reply['topics'][0]['partitions'][0]) => {
    writer.appendInt32(one.partition).appendInt16(one.errorCode)
    writer.appendInt64(one.highWatermark).appendInt64(one.lastStableOffset).appendInt64(0n)
    writer.appendArray(one.aborted, (w, { producerId, firstOffset }) =>
      w.appendInt64(producerId).appendInt64(firstOffset),
    )
    writer.appendInt32(one.preferredReplica).appendBytes(one.records).append(unknownTag)
  }
  return Writer.create()
    .appendInt32(7)
    .appendInt16(0)
    .appendInt32(42)
    .appendArray(topics, (writer, { key, partitions }) => {
      const named = version === 13 ? writer.appendUUID(key) : writer.appendString(key)
      named.appendArray(partitions, writePartition, true, false)
    })
    .appendTaggedFields().buffer
}

function split(bytes: Buffer, places: number[]): Buffer[] {
  const cuts = [0, ...places.map((place) => place % (bytes.length + 1)).sort((a, b) => a - b), bytes.length]
  return cuts.slice(1).map((end, i) => bytes.subarray(cuts[i], end))
}

const cuts = fc.array(fc.nat(), { maxLength: 40, size: 'max' })

test('a reply reads the same wherever the socket cut it', async () => {
  const property = fc.property(replies, cuts, (reply, places) => {
    const { partitions, buffers: _, ...head } = parseFetchReply(split(encode(reply), places), reply.version)
    expect(head).toEqual({ throttleTimeMs: 7, errorCode: 0, sessionId: 42 })
    expect(partitions.map((one) => ({ ...one, records: Buffer.concat(one.records) }))).toEqual(
      reply.topics.flatMap(({ key, partitions: all }) =>
        all.map((one) => ({ ...one, topicKey: key, recordBytes: one.records.length })),
      ),
    )
  })
  await fc.assert(property, { ...seeded, numRuns: 300 })
})

test('a reply that ends early gets a coded error', async () => {
  const property = fc.property(replies, fc.nat(), cuts, (reply, end, places) => {
    const bytes = encode(reply)
    const parse = () => parseFetchReply(split(bytes.subarray(0, end % bytes.length), places), reply.version)
    expect(parse).toThrow(expect.objectContaining({ code: 'HEDDLE_MALFORMED_REPLY' }))
  })
  await fc.assert(property, seeded)
})

test('a damaged reply gets a coded error, or yields no more bytes than it has', async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 0x7f, 0x80, 0xff)), { minLength: 1, maxLength: 10 })
  const property = fc.property(replies, edits, cuts, (reply, changes, places) => {
    const bytes = encode(reply)
    for (const [place, value] of changes) bytes[place % bytes.length] = value
    let yielded = 0
    try {
      for (const { records } of parseFetchReply(split(bytes, places), reply.version).partitions)
        yielded += Buffer.concat(records).length
    } catch (error) {
      expect(error).toMatchObject({ code: 'HEDDLE_MALFORMED_REPLY' })
    }
    expect(yielded).toBeLessThan(bytes.length)
  })
  await fc.assert(property, seeded)
})
