import { hash } from 'node:crypto'
import type { Guarantees } from '@heddle/testing'

export interface Combination extends Pick<Guarantees, 'ordering' | 'delivery'> {
  readonly protocol: 'classic' | 'consumer'
}

export const groupFaults = [
  'member joins',
  'member stops',
  'member killed',
  'member frozen',
  'thread crashes',
  'handler throws',
  'handler hangs',
  'connection cut',
  'connection delayed',
  'partition added',
] as const
export const brokerFaults = ['leader killed', 'coordinator killed'] as const

export type FaultKind = (typeof groupFaults)[number] | (typeof brokerFaults)[number]

export interface PlannedFault {
  readonly kind: FaultKind
  /** Which of the round's combinations it is aimed at. A broker's death hits them all. */
  readonly target: number
  /** Seeds the fault's own choices: its victim, its variant, its length. */
  readonly seed: string
}

/** Three groups that run side by side, since each spends most of its time waiting. */
export interface Round {
  readonly number: number
  readonly combinations: readonly Combination[]
  /** After each wave the faults pause until every partition moves, so that no later fault can hide a stall. */
  readonly waves: readonly (readonly PlannedFault[])[]
}

export const ROUNDS = 6
const WAVE_LENGTH = 30

const orderings = ['partition', 'key', 'none'] as const
const deliveries = ['at-least-once', 'at-most-once', 'exactly-once'] as const
const protocols = ['classic', 'consumer'] as const

export class Dice {
  readonly #seed: string
  #throws = 0

  constructor(seed: string) {
    this.#seed = seed
  }

  below(bound: number): number {
    return hash('sha256', `${this.#seed} ${this.#throws++}`, 'buffer').readUInt32BE() % bound
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!
  }

  shuffle<T>(items: readonly T[]): T[] {
    const left = [...items]
    return items.map(() => left.splice(this.below(left.length), 1)[0]!)
  }
}

/** Rounds 1 to 6 cover every combination once. One broker dies in each wave. */
export function planRound(seed: string, number: number, faults: number): Round {
  const dice = new Dice(`${seed} ${number}`)
  const combinations = deliveries.map((delivery, index) => ({
    delivery,
    ordering: orderings[(number + index) % orderings.length]!,
    protocol: protocols[(number + index) % protocols.length]!,
  }))
  const waveCount = Math.max(Math.round(faults / WAVE_LENGTH), brokerFaults.length)
  // Dealt so that any ten in a row hold every kind, and thirty every kind for every group.
  const deck: Omit<PlannedFault, 'seed'>[] = []
  for (let deal = 0; deck.length < faults; deal++) {
    deck.push(...dice.shuffle(groupFaults.map((kind, index) => ({ kind, target: (index + deal) % deliveries.length }))))
  }
  deck.length = faults - waveCount
  const waves = Array.from({ length: waveCount }, (_, index) => {
    const wave = deck.splice(0, Math.ceil(deck.length / (waveCount - index)))
    const kind = brokerFaults[(number + index) % brokerFaults.length]!
    wave.splice(dice.below(Math.ceil(wave.length / 2)), 0, { kind, target: dice.below(deliveries.length) })
    return wave.map((fault, place) => ({ ...fault, seed: `${seed} ${number} ${index} ${place}` }))
  })
  return { number, combinations, waves }
}
