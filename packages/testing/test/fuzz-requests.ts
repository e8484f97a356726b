// Sends damaged requests to a broker of its own. Usage: node fuzz-requests.ts SEED COUNT
import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { ManualClock, startBroker } from '../src/index.ts'
import { apiNames, apis } from '../src/protocol/apis.ts'
import { batchOf, encodeRequest, joinRequest, WireClient } from './wire-client.ts'

const [seed, numRuns] = process.argv.slice(2).map(Number)
const clock = new ManualClock()
const broker = await startBroker({ topics: { t: 2 }, clock, autoCreateTopics: true })

// A request may ask to wait for days, or for no reply. Neither is a hang.
broker.faults.alterRequest({ api: 'Fetch', times: Number.POSITIVE_INFINITY }, (request) => {
  request.maxWaitMs = Math.min(request.maxWaitMs, 1)
})
broker.faults.alterRequest({ api: 'Produce', times: Number.POSITIVE_INFINITY }, (request) => {
  request.acks ||= 1
})
const timeFlies = setInterval(() => clock.advance(2 ** 31), 5)

const partition = { records: batchOf(['x'.repeat(200), 'b'], {}, 'lz4'), maxBytes: 1000, timestamp: 1n, metadata: 'm' }
const samples = apiNames.flatMap((name) => {
  const topics = [
    {
      name: 't',
      partitionCount: 3,
      configs: [{ name: 'a', value: 'b' }],
      partitions: name === 'OffsetFetch' ? [0] : [partition],
    },
  ]
  const request = {
    ...joinRequest('g'),
    acks: 1,
    generation: -1,
    maxBytes: 1000,
    topics,
    names: ['u'],
    keys: ['g'],
    groupIds: ['g'],
    groups: [{ groupId: 'g', topics }],
    members: [{}],
    assignments: [{}],
    resources: [{ type: 2, name: 't' }],
  }
  const [first, last] = apis[name].versions
  return Array.from({ length: last - first + 1 }, (_, i) => encodeRequest(name, request, first + i))
})

const extremes = fc.constantFrom([0x7f, 0xff, 0xff, 0xff], [0xff, 0xff, 0xff, 0xff, 0x0f], [0x80, 0, 0, 0], [0], [0xff])
const edit = fc.tuple(fc.nat(), fc.oneof(extremes, fc.array(fc.nat(255), { minLength: 1, maxLength: 3 })))
const outcomes = { answered: 0, closed: 0 }
let client = new WireClient(broker.brokers[0])

await fc.assert(
  fc.asyncProperty(
    fc.noBias(fc.tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 3 }), fc.nat())),
    async ([sample, edits, cut]) => {
      const bytes = Buffer.from(cut % 8 === 0 ? sample.subarray(0, 5 + ((cut >> 3) % sample.length)) : sample)
      for (const [at, values] of edits) Buffer.from(values).copy(bytes, 4 + (at % (bytes.length - 4)))
      bytes.writeInt32BE(bytes.length - 4)
      if (!broker.metadata().topics.some(({ name }) => name === 't')) broker.createTopic('t', 2)
      if (client.socket.destroyed) client = new WireClient(broker.brokers[0])
      const outcome = await client.exchange(bytes).then(
        () => 'answered',
        () => 'closed',
      )
      outcomes[outcome]++
      assert.ok(process.memoryUsage().arrayBuffers < 64 * 2 ** 20, 'a large allocation')
    },
  ),
  { seed, numRuns, endOnFailure: true },
)

clearInterval(timeFlies)
await broker.close()
console.log(JSON.stringify(outcomes))
