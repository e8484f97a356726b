import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { readFrames, rewritePorts } from '../../src/proxy/frames.ts'
import { rig } from '../../src/rig.ts'
import { block } from '../../src/stalls.ts'
import { numbered, openConsumer, pollUntil, values } from '../consumer/consumers.ts'

const PIECE_BYTES = 10_000

/** A way to the broker on which replies come in pieces, 50 ms apart. The first long one can break off in silence. */
async function slowLink({ breaksOff = false } = {}): Promise<string[]> {
  const brokerPort = Number(rig.brokers[0]!.split(':')[1])
  const server = createServer({ noDelay: true }, (client) => {
    const broker = connect(brokerPort, '127.0.0.1')
    client.on('error', () => {}).on('close', () => broker.destroy())
    broker.on('error', () => {}).on('close', () => client.destroy())
    client.pipe(broker)
    let previous = Promise.resolve()
    readFrames(broker, (frame) => {
      previous = previous.then(async () => {
        await rewritePorts(frame, async () => port)
        const size = Buffer.alloc(4)
        size.writeInt32BE(frame.length)
        client.write(size)
        for (let at = 0; at < frame.length; at += PIECE_BYTES) {
          if (at > 0 && breaksOff) {
            breaksOff = false
            return
          }
          if (at > 0) await sleep(50)
          client.write(frame.subarray(at, at + PIECE_BYTES))
        }
      })
    })
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  const { port } = server.address()
  return [`127.0.0.1:${port}`]
}

test.for([
  ['takes longer than request.timeout.ms is waited for while it keeps coming', false],
  ['breaks off in silence is asked for again', true],
] as const)('a reply that %s', async ([, breaksOff]) => {
  const topic = await rig.createTopic(1)
  const texts = numbered(5, 'x'.repeat(100_000))
  await rig.produce(topic, texts)
  const consumer = openConsumer({ brokers: await slowLink({ breaksOff }), kafka: { 'request.timeout.ms': 1000 } })
  await consumer.assign([{ topic, partition: 0 }])
  expect(values(await pollUntil(consumer, 5))).toEqual(texts)
})

test('an application that blocks the thread for longer than connecting may take still reads and commits', async () => {
  const topic = await rig.createTopic(1)
  await rig.produce(topic, ['a'])
  const groupId = rig.name('group')
  const kafka = { 'socket.connection.setup.timeout.ms': 100 }
  const consumer = openConsumer({ groupId, kafka })
  const blocking = setInterval(() => block(110))
  try {
    await consumer.assign([{ topic, partition: 0 }])
    expect(values(await pollUntil(consumer, 1))).toEqual(['a'])
    await consumer.commitSync()
  } finally {
    clearInterval(blocking)
  }
  expect(await rig.committed(groupId, topic)).toEqual([1n])
})
