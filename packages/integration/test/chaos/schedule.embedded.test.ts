import { expect, test } from 'vitest'
import { brokerFaults, groupFaults, planRound, ROUNDS } from '../../src/chaos/schedule.ts'

const kindsOf = (faults) => new Set(faults.map(({ kind }) => kind))

test('a seed fixes the schedule, and another seed gives another', () => {
  expect(planRound('a', 1, 90)).toEqual(planRound('a', 1, 90))
  expect(
    planRound('a', 1, 90)
      .waves.flat()
      .map(({ kind }) => kind),
  ).not.toEqual(
    planRound('b', 1, 90)
      .waves.flat()
      .map(({ kind }) => kind),
  )
})

test('the rounds cover all 18 combinations, and give each every kind of fault', () => {
  const rounds = Array.from({ length: ROUNDS }, (_, index) => planRound('a', index + 1, 90))
  expect(new Set(rounds.flatMap(({ combinations }) => combinations.map((each) => JSON.stringify(each)))).size).toBe(18)
  for (const { waves } of rounds) {
    expect(waves.flat()).toHaveLength(90)
    for (const target of [0, 1, 2]) {
      const felt = waves.flat().filter((fault) => fault.target === target || brokerFaults.includes(fault.kind))
      expect(kindsOf(felt)).toEqual(new Set([...groupFaults, ...brokerFaults]))
    }
  }
})

test('the shortest round still holds every kind of fault', () => {
  expect(kindsOf(planRound('a', 1, 12).waves.flat()).size).toBe(12)
})
