import { expect, test } from 'vitest'
import { readPlan } from '../src/command-line.ts'
import { SCENARIOS } from '../src/scenarios.ts'

const read = (line) => readPlan(line.split(' '))

test.for([
  ['jsn', 'No set or scenario is named jsn.'],
  ['constructor', 'No set or scenario is named constructor.'],
  ['json -c toString', 'No contestant is named toString.'],
  ['keys -c java', 'None of these scenarios lists java.'],
  ['json --rounds 0.5', '--rounds takes a whole number.'],
  ['json --seconds Infinity', '--seconds takes a number above 0.'],
  ['json --options {threads:3}', '--options takes a JSON object.'],
  ['json --options 3', '--options takes a JSON object.'],
  ['json --json no/such/results.json', 'no/such does not exist.'],
  ['--render --json none.json', 'none.json does not exist.'],
])('%s is refused', ([line, cause]) => {
  expect(() => read(line)).toThrow(cause)
})

// Each would parse the value, skip the rest of the work, and pass the checksum.
test.for([
  ['cpu -c heddle-consumer', 'heddle-consumer has no cpu workload.'],
  ['wait-1000 -c heddle-batch', 'heddle-batch has no wait workload.'],
  ['zod -c java', 'java has no zod workload.'],
])('%s is refused, since it would measure other work', ([line, cause]) => {
  expect(() => read(line)).toThrow(cause)
})

test('all runs every scenario, and a scenario named by itself runs a contestant that it does not list', () => {
  expect([...read('all').runs.keys()]).toEqual(Object.keys(SCENARIOS))
  expect([...read('cpu -c java').runs]).toEqual([['cpu', ['java']]])
})

test.for(['--scale 0.01', '--cpu-prof', '--options {"threads":3}', '--node-arg=--trace-gc'])(
  'a run with %s leaves the results for the performance page alone',
  (flags) => {
    expect(read(`json ${flags}`).resultsFile).not.toBe(read('json').resultsFile)
  },
)
