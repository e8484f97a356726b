import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { Outputs } from '../src/outputs.ts'
import { planOf } from '../src/plan.ts'

test.each(['output', 'dead-letter'] as const)(
  'a first %s that comes after close opens no connection',
  async (purpose) => {
    const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    const brokers = [`127.0.0.1:${(server.address() as AddressInfo).port}`]
    const outputs = new Outputs(
      planOf({ brokers, groupId: 'g', topics: ['in'], handler: { handle() {} }, output: { brokers } }),
    )
    onTestFinished(() => outputs.close())
    await outputs.close()

    const connected = once(server, 'connection').then(() => 'connected')
    const asked = outputs.producer(purpose).partitionCount('out')
    await expect(Promise.race([asked, connected])).rejects.toMatchObject({ code: 'HEDDLE_INVALID_STATE' })
  },
)

test('the output cluster shares the log, and none of the credentials', () => {
  const lines = []
  const write = (_fields, message) => lines.push(message)
  const { config, outputConfig } = planOf({
    brokers: ['127.0.0.1:1'],
    tls: true,
    sasl: { mechanism: 'PLAIN', username: 'reader', password: 'secret' },
    groupId: 'g',
    topics: ['in'],
    handler: { handle() {} },
    logger: { debug: write, info: write, warn: write, error: write },
    output: { brokers: ['127.0.0.1:2'], kafka: { 'linger.ms': 5 } },
  })
  expect(outputConfig.connection).toEqual({})
  expect(lines).toEqual([expect.stringContaining('Ignoring linger.ms')])
  expect(outputConfig.log).toBe(config.log)
})
