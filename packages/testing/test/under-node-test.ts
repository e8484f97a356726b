import assert from 'node:assert/strict'
import { registerHooks } from 'node:module'
import { test } from 'node:test'

test('a broker starts without the network client, and lets the process end once it is closed', async (t) => {
  const loaded = []
  registerHooks({
    resolve(specifier, context, next) {
      loaded.push(specifier)
      return next(specifier, context)
    },
  })
  const { startBroker } = await import('../src/index.ts')
  const broker = await startBroker({ topics: { t: 1 } })
  t.after(() => broker.close())
  assert.ok(loaded.includes('node:net'))
  assert.deepEqual(
    loaded.filter((name) => ['@platformatic/kafka', 'zod', 'piscina', 'pino'].includes(name)),
    [],
  )

  broker.produce('t', [{ value: 'one' }])
  assert.equal(String((await broker.read('t'))[0].value), 'one')

  // None of these may keep the process alive: a long poll, a session, a held reply, a delayed request.
  const { joinRequest, WireClient } = await import('./wire-client.ts')
  const open = () => new WireClient(broker.brokers[0])
  await open().send('JoinGroup', joinRequest('g', { sessionTimeoutMs: 600_000 }), 3)
  const faults = [
    broker.faults.watch('Fetch'),
    broker.faults.hold('Metadata'),
    broker.faults.delay('ListGroups', 600_000, 'request'),
  ]
  void Promise.allSettled([
    open().ask('Fetch', 't', { offset: 1n }, { maxWaitMs: 600_000 }),
    open().send('Metadata'),
    open().send('ListGroups'),
  ])
  await Promise.all(faults.map((fault) => fault.reached()))
})
