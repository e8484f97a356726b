import { crc32c } from '@node-rs/crc32'
import * as fc from 'fast-check'
import type { AbortedTransaction } from '../../src/fetch/fetch-reply.ts'

interface TestBatch {
  base: bigint
  next: bigint
  bytes: Buffer
  /** Whether a read-committed reader gets its records. */
  visible: boolean
}

export interface TestLog {
  batches: TestBatch[]
  aborted: (AbortedTransaction & { lastOffset: bigint })[]
  end: bigint
}

/** Written from Kafka's description of the format, with positions as plain numbers, apart from the code under test. */
export function batchBytes(
  base: bigint,
  span: number,
  attributes: number,
  producerId: bigint,
  count: number,
  body: Buffer,
) {
  const bytes = Buffer.concat([Buffer.alloc(61), body])
  bytes.writeBigInt64BE(base, 0)
  bytes.writeInt32BE(bytes.length - 12, 8)
  bytes[16] = 2
  bytes.writeInt16BE(attributes, 21)
  bytes.writeInt32BE(span - 1, 23)
  bytes.writeBigInt64BE(producerId, 43)
  bytes.writeInt32BE(count, 57)
  bytes.writeUInt32BE(crc32c(bytes.subarray(21)), 17)
  return bytes
}

const step = fc.record({
  kind: fc.constantFrom('plain', 'plain', 'emptied', 'transactional', 'transactional', 'commit', 'abort'),
  producer: fc.bigInt(0n, 2n),
  gap: fc.constantFrom(0n, 0n, 0n, 3n, 700_000n, 2n ** 33n),
  span: fc.constantFrom(1, 1, 5, 600_000),
  body: fc.uint8Array({ maxLength: 30 }),
})

/** Logs with gaps, emptied batches and the interleaved transactions of three producers. */
export const logs: fc.Arbitrary<TestLog> = fc
  .tuple(
    fc.constantFrom(0n, 2n ** 31n - 2n, 2n ** 32n - 2n, 2n ** 53n - 2n),
    fc.array(step, { minLength: 1, maxLength: 25 }),
  )
  .map(([start, steps]) => {
    const log: TestLog = { batches: [], aborted: [], end: start }
    const open = new Map<bigint, TestBatch[]>()
    for (const { kind, producer, gap, span: dataSpan, body } of steps) {
      const isMarker = kind === 'commit' || kind === 'abort'
      const [base, span] = [log.end + gap, isMarker ? 1 : dataSpan]
      const marker = Buffer.from([32, 0, 0, 0, 8, 0, 0, 0, kind === 'abort' ? 0 : 1, 12, 0, 0, 0, 0, 0, 0, 0])
      const attributes = isMarker ? 0x30 : kind === 'transactional' ? 0x10 : 0
      const bytes = batchBytes(
        base,
        span,
        attributes,
        producer,
        kind === 'emptied' ? 0 : 1,
        isMarker ? marker : Buffer.from(body),
      )
      const batch = { base, next: base + BigInt(span), bytes, visible: !isMarker && kind !== 'emptied' }
      log.batches.push(batch)
      log.end = batch.next
      const members = open.get(producer) ?? []
      if (kind === 'transactional') open.set(producer, [...members, batch])
      if (isMarker) open.delete(producer)
      if (kind === 'abort' && members.length > 0) {
        for (const member of members) member.visible = false
        log.aborted.push({ producerId: producer, firstOffset: members[0]!.base, lastOffset: base })
      }
    }
    return log
  })
