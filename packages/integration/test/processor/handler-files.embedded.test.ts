import { createProcessor } from 'heddle'
import { startBroker } from 'heddle/testing'
import { expect, test, vi } from 'vitest'

async function loadAnew() {
  vi.resetModules()
  return import('./several-handlers.ts')
}

const once = await loadAnew()
const late = once.copyTo('late')
const twice = await loadAnew()

/** The topics that a thread writes to when it is given this handler. */
async function writtenBy(handler, t) {
  const broker = await startBroker()
  t.onTestFinished(() => broker.close())
  const topics = ['first', 'second', 'third', 'fourth', 'late']
  for (const topic of ['in', ...topics]) broker.createTopic(topic)
  await broker.produce('in', [{}])
  const logger = { debug() {}, info() {}, warn() {}, error() {} }
  const options = { brokers: broker.brokers, groupId: 'g', topics: ['in'], handler, threads: 1, logger }
  await createProcessor(options).run({ untilEnd: true })
  const records = await Promise.all(topics.map((topic) => broker.read(topic)))
  return records.flat().map(({ value }) => String(value))
}

test.for([
  ['a file that was loaded twice', twice.second, 'second'],
  ['a loop', once.looped, 'fourth'],
])('a thread runs the right handler of %s', async ([, handler, topic], t) => {
  expect(await writtenBy(handler, t)).toEqual([topic])
})

test.for([
  ['after its file loaded', late],
  ['in a loop of a file that was loaded twice', twice.looped],
])('a handler defined %s is refused, and no other runs in its place', async ([, handler], t) => {
  await expect(writtenBy(handler, t)).rejects.toMatchObject({ code: 'HEDDLE_INVALID_HANDLER' })
})

test('a thread runs the right handler of a file whose first load broke off', async (t) => {
  vi.stubGlobal(Symbol.for('heddle.handlers'), new Map()).stubGlobal('breakOff', true)
  t.onTestFinished(() => void vi.unstubAllGlobals())
  await expect(loadAnew()).rejects.toThrow('broken off')
  vi.stubGlobal('breakOff', false)
  expect(await writtenBy((await loadAnew()).default, t)).toEqual(['first'])
})
