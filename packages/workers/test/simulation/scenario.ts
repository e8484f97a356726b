import * as fc from 'fast-check'
import type { Delivery, Ordering } from '../../src/protocol/settings.ts'

/** What the handler does with a record. Most go wrong only the first time or two, so that every run can end. */
export const blamelessScripts = [
  'plain',
  'slow',
  'finishes late',
  'awaits flush',
  'decodes late',
  'registry down',
] as const
const mildScripts = [...blamelessScripts, 'throws', 'throws twice', 'poison', 'undecodable'] as const
const harshScripts = ['finish rejects', 'times out', 'ignores its signal', 'spins', 'exits', 'always exits'] as const
export type Script = (typeof mildScripts)[number] | (typeof harshScripts)[number]

/** Each befalls the next request that it can. */
const mildMishaps = ['commit retried', 'commit reply lost', 'slow commit', 'slow write'] as const
const harshMishaps = ['commit fails', 'commit fails but is stored', 'dead letter refused', 'fetch damaged'] as const
export type Mishap = (typeof mildMishaps)[number] | (typeof harshMishaps)[number]

/** A seat is a place for one process at a time: one that ends is followed by a new one. */
const SEATS = 2
const MAX_PARTITIONS = 4
export const MAX_ATTEMPTS = 3

export interface BatchPlan {
  /** Since the batch before it. One with no records stands for a marker or an aborted batch. */
  readonly arrivesAfterMs: number
  readonly compressed: boolean
  readonly gapAfter: number
  readonly records: readonly { key: number; script: Script; gapBefore: number }[]
}

export type Action =
  | { do: 'move'; partition: number; seat: number }
  | { do: 'revoke all' | 'stop' | 'crash' | 'commit'; seat: number }
  | { do: 'cut off writes'; seat: number; forMs: number }
  | { do: 'evict'; seat: number; toldAfterMs: number }
  | { do: 'pause' | 'resume'; partition: number }
  | { do: 'seek'; partition: number; to: number }
  | { do: 'tune'; seat: number; concurrency: number; maxRecords: number; maxRecordsPerSecond: number }
  | { do: 'kill thread' | 'block thread'; seat: number; thread: number }
  | { do: 'mishap'; mishap: Mishap }

const oneOf = fc.constantFrom
const mostly = <T>(usual: T, weight: number, ...others: T[]) =>
  fc.oneof({ withCrossShrink: true }, { arbitrary: fc.constant(usual), weight }, oneOf(...others))
const seat = fc.nat(SEATS - 1)
const partition = fc.nat(MAX_PARTITIONS - 1)
const concurrency = oneOf(Infinity, 1, 2, 5)
const maxRecords = oneOf(4, 1, 2, 50)
const act = <const Name, Fields extends object>(
  names: Name[],
  fields: { [K in keyof Fields]: fc.Arbitrary<Fields[K]> },
) => fc.tuple(oneOf(...names), fc.record<Fields>(fields)).map(([name, rest]) => ({ do: name, ...rest }))

const mildActions: fc.Arbitrary<Action>[] = [
  act(['move'], { partition, seat }),
  act(['revoke all', 'stop', 'commit'], { seat }),
  act(['pause', 'resume'], { partition }),
  act(['tune'], { seat, concurrency, maxRecords, maxRecordsPerSecond: mostly(Infinity, 3, 300) }),
  act(['mishap'], { mishap: oneOf(...mildMishaps) }),
]
const harshActions: fc.Arbitrary<Action>[] = [
  act(['crash'], { seat }),
  act(['evict'], { seat, toldAfterMs: oneOf(0, 10, 80) }),
  act(['cut off writes'], { seat, forMs: oneOf(60, 300, 1500) }),
  act(['seek'], { partition, to: fc.nat(12) }),
  act(['kill thread', 'block thread'], { seat, thread: fc.nat(2) }),
  act(['mishap'], { mishap: oneOf(...harshMishaps) }),
]

function partitions(script: fc.Arbitrary<Script>) {
  const batch: fc.Arbitrary<BatchPlan> = fc.record({
    arrivesAfterMs: mostly(0, 2, 5, 30),
    compressed: fc.boolean(),
    gapAfter: mostly(0, 4, 1, 300),
    records: fc.array(fc.record({ key: fc.nat(3), script, gapBefore: mostly(0, 8, 1, 7) }), { maxLength: 6 }),
  })
  return fc.array(fc.array(batch, { minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: MAX_PARTITIONS })
}

/** In a `harsh` scenario work may be cut off, and so repeated or, at most once, lost. In the others it may not. */
export function scenarios(delivery: Delivery, ordering: Ordering, harsh: boolean) {
  const script = mostly<Script>('plain', 3, ...mildScripts, ...(harsh ? harshScripts : []))
  const action = fc.oneof(...mildActions, ...(harsh ? harshActions : []))
  return fc.record({
    delivery: fc.constant(delivery),
    ordering: fc.constant(ordering),
    harsh: fc.constant(harsh),
    threads: oneOf(1, 2, 3, 0),
    concurrency,
    handler: oneOf('handle', 'handleBatch that throws', 'handleBatch that names failures'),
    maxRecords,
    maxBatchBytes: mostly(2 ** 20, 3, 20),
    orderBy: mostly(false, 3, true),
    emits: oneOf('nothing', 'small records', 'large records'),
    givesUpBy: oneOf('dead letter', 'skip'),
    commit: oneOf('every 20 ms', 'every record', 'each chunk, sync', 'manually'),
    atMostOnceWindow: oneOf(1000, 1, 4),
    maxBufferedBytes: mostly(2 ** 26, 1, 2000, 200),
    maxMetadataChars: mostly(4096, 3, 40, 0),
    drainTimeoutMs: harsh ? oneOf(1000, 30, 0) : fc.constant(20_000),
    /** Whether a last member, run with `untilEnd`, does what the others have left. */
    untilEnd: harsh ? fc.constant(false) : mostly(false, 3, true),
    firstOffset: oneOf(0n, 2n ** 32n - 3n, 2n ** 53n - 3n),
    partitions: partitions(script),
    actions: fc.array(fc.tuple(oneOf(0, 1, 4, 10, 25, 60), action), { maxLength: 10 }),
    /** Delays are drawn from these. */
    handlerMs: oneOf([0], [0, 1, 4], [2, 15]),
    linkMs: oneOf([0], [0, 0.1, 1], [0, 1, 12]),
    networkMs: oneOf([1], [0.1, 2, 10]),
    seed: fc.nat(1000),
  })
}

/** At least once, partitions move while the first member's outputs are held up. Few other scenarios get that far. */
export function outages(ordering: Ordering) {
  const move = fc.tuple(oneOf(4, 10, 25), act(['move'], { partition, seat }))
  return fc
    .tuple(scenarios('at-least-once', ordering, true), oneOf(0, 10, 25), fc.array(move, { minLength: 1, maxLength: 3 }))
    .map(([scenario, afterMs, moves]): Scenario => {
      const outage: Action = { do: 'cut off writes', seat: 0, forMs: 300 }
      return {
        ...scenario,
        emits: scenario.emits === 'nothing' ? 'small records' : scenario.emits,
        drainTimeoutMs: Math.min(scenario.drainTimeoutMs, 30),
        actions: [[afterMs, outage], ...moves, ...scenario.actions],
      }
    })
}

export type Scenario = ReturnType<typeof scenarios> extends fc.Arbitrary<infer T> ? T : never
