import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { cutChunks } from '../../src/fetch/chunk-cutter.ts'
import { MAX_CHUNK_SPAN } from '../../src/records/chunk.ts'
import { batchBytes, logs, type TestLog } from './logs.ts'

const seeded = { seed: 20_270_102, numRuns: 1500 }

/** What a broker sends from `fetchOffset` on. */
function served(log: TestLog, fetchOffset: bigint) {
  const batches = log.batches.filter(({ next }) => next > fetchOffset)
  const aborted = log.aborted.filter(({ lastOffset }) => lastOffset >= fetchOffset)
  const request = { topic: 't', partition: 0, fetchOffset, highWatermark: log.end, aborted, checkCrcs: true }
  return { batches, request, bytes: Buffer.concat(batches.map(({ bytes }) => bytes)) }
}

test('from any offset and with any cut, the chunks hold exactly the visible whole batches', async () => {
  const property = fc.property(logs, fc.nat(), fc.bigInt(-1n, 0n), fc.nat(), (log, pick, nudge, cut) => {
    const fetchOffset = log.batches[pick % log.batches.length]!.next - 1n + nudge
    fc.pre(fetchOffset >= 0n)
    const { batches, request, bytes } = served(log, fetchOffset)
    const length = cut % 2 ? bytes.length : cut % bytes.length
    let size = 0
    const whole = batches.filter((batch) => {
      size += batch.bytes.length
      return size <= length
    })
    const { chunks, fault } = cutChunks(bytes.subarray(0, length), request)

    expect(fault).toBeUndefined()
    expect(chunks.at(-1)?.nextOffset).toBe(whole.at(-1)?.next)
    let position = fetchOffset
    for (const { baseOffset, nextOffset, bytes: held } of chunks) {
      expect(baseOffset >= position && nextOffset > position).toBe(true)
      expect(Number(nextOffset - baseOffset)).toBeLessThanOrEqual(MAX_CHUNK_SPAN)
      const inside = whole.filter(({ visible, next }) => visible && next > position && next <= nextOffset)
      expect(Buffer.concat(inside.map((batch) => batch.bytes)).equals(held)).toBe(true)
      if (inside[0]) expect(baseOffset).toBe(inside[0].base > fetchOffset ? inside[0].base : fetchOffset)
      position = nextOffset
    }
  })
  await fc.assert(property, seeded)
})

test('damage under the CRC never makes a visible batch vanish: it is passed on for checking, or is a fault', async () => {
  const property = fc.property(logs, fc.nat(), fc.nat(), fc.integer({ min: 1, max: 255 }), (log, pick, place, flip) => {
    const { batches, request } = served(log, log.batches[0]!.base)
    const victim = batches[pick % batches.length]!
    const damaged = Buffer.from(victim.bytes)
    damaged[17 + (place % (damaged.length - 17))]! ^= flip
    const { chunks, fault } = cutChunks(
      Buffer.concat(batches.map((one) => (one === victim ? damaged : one.bytes))),
      request,
    )
    const isPassedOn = chunks.some(({ bytes }) => Buffer.from(bytes).includes(damaged))
    const stopsBefore = fault !== undefined && (chunks.at(-1)?.nextOffset ?? 0n) <= victim.base
    expect(isPassedOn || stopsBefore).toBe(true)
  })
  await fc.assert(property, seeded)
})

test('any damage at all gives ordered chunks within the given bytes, and never throws', async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 12 })
  const property = fc.property(logs, edits, fc.boolean(), (log, changes, checkCrcs) => {
    const { request, bytes } = served(log, log.batches[0]!.base)
    for (const [place, value] of changes) bytes[place % bytes.length] = value
    const { chunks } = cutChunks(bytes, { ...request, checkCrcs })
    let position = request.fetchOffset
    for (const { baseOffset, nextOffset } of chunks) {
      expect(position <= baseOffset && baseOffset <= nextOffset).toBe(true)
      position = nextOffset
    }
    expect(chunks.reduce((sum, chunk) => sum + chunk.bytes.length, 0)).toBeLessThanOrEqual(bytes.length)
  })
  await fc.assert(property, seeded)
})

test('a base offset that jumps past the end of the log is a fault, since no CRC covers it', () => {
  const bytes = batchBytes(2n ** 20n, 1, 0, -1n, 1, Buffer.alloc(8))
  const request = { topic: 't', partition: 0, fetchOffset: 0n, highWatermark: 1n, aborted: [], checkCrcs: true }
  expect(cutChunks(bytes, request)).toMatchObject({ chunks: [], fault: 'its offsets are out of order' })
})

describe('of three batches of five records', () => {
  const request = { topic: 't', partition: 0, fetchOffset: 0n, highWatermark: 1000n, aborted: [], checkCrcs: true }
  const three = () => [0n, 5n, 10n].map((base) => batchBytes(base, 5, 0, -1n, 5, Buffer.alloc(40)))

  test.for([0, 1, 2])('number %i, with a last offset that is damaged upwards, is where the fetch ends', (victim) => {
    const batches = three()
    batches[victim]!.writeInt32BE(500, 23)
    const { chunks, fault } = cutChunks(Buffer.concat(batches), request)
    expect(fault).toBeDefined()
    expect(chunks.at(-1)?.nextOffset ?? 0n).toBe(BigInt(victim * 5))
  })

  test.for([
    ['whole', 0],
    ['cut short', 30],
  ] as const)('one with a base offset that is damaged upwards is withheld, if the next is %s', ([, missing]) => {
    const batches = three()
    batches[1]!.writeBigInt64BE(7n)
    const bytes = Buffer.concat(batches)
    expect(cutChunks(bytes.subarray(0, bytes.length - missing), request)).toMatchObject({
      chunks: [{ bytes: batches[0], baseOffset: 0n, nextOffset: 5n }],
      fault: expect.stringContaining('out of order'),
    })
  })
})
