import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, onTestFinished, test, vi } from 'vitest'
import { RequestFrames } from '../src/broker/request-frames.ts'
import { KafkaError } from '../src/protocol/kafka-errors.ts'
import { setUp } from './broker-with-clients.ts'
import { encodeRequest } from './wire-client.ts'

test('damaged requests get a reply or a closed connection, within a small heap', async () => {
  const args = ['--max-old-space-size=96', `${import.meta.dirname}/fuzz-requests.ts`, '1', '4000']
  const { answered, closed } = JSON.parse(
    (await promisify(execFile)(process.execPath, args, { timeout: 100_000 })).stdout,
  )
  expect(answered + closed).toBe(4000)
  expect(Math.min(answered, closed)).toBeGreaterThan(500)
}, 120_000)

test.each([
  ['a negative size', Buffer.from('ffffffff', 'hex')],
  ['a TLS greeting', Buffer.from('160301020001', 'hex')],
  ['an empty request', Buffer.alloc(4)],
  ['too many elements', encodeRequest('DescribeGroups', { groupIds: Array(250_001).fill('') })],
])('%s closes only its own connection', async (_, bytes) => {
  const { client, open } = await setUp()
  await expect(open().exchange(bytes)).rejects.toThrow('connection closed')
  expect((await client.send('ApiVersions')).errorCode).toBe(0)
})

test('each reason for closing a connection is given once, as a warning', async () => {
  const emitWarning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
  onTestFinished(() => emitWarning.mockRestore())
  const { open } = await setUp({ maxVersions: { Fetch: 12 } })
  const [tls, tooNew] = [Buffer.from('160301020001', 'hex'), encodeRequest('Fetch', {}, 13)]
  for (const bytes of [tls, tooNew, tls, tooNew]) await expect(open().exchange(bytes)).rejects.toThrow('closed')
  expect(emitWarning.mock.calls).toEqual([
    [expect.stringContaining('tries TLS'), { code: 'HEDDLE_MALFORMED_REQUEST' }],
    [expect.stringContaining('version 13 of Fetch'), { code: 'HEDDLE_MALFORMED_REQUEST' }],
  ])
})

test('a request cannot ask for unbounded memory', async () => {
  const { client } = await setUp()
  expect(
    (await client.send('CreateTopics', { topics: [{ name: 'u', partitionCount: 2 ** 31 - 1 }] })).topics[0].errorCode,
  ).toBe(KafkaError.INVALID_PARTITIONS)
  expect((await client.send('Metadata', { topics: Array(1000).fill({ name: 't' }) })).topics).toHaveLength(1)
  const group = { groupId: 'g', topics: Array(10).fill({ name: 't', partitions: [0, 0] }) }
  expect((await client.send('OffsetFetch', { groups: [group, group] })).groups).toMatchObject([
    { topics: [{ partitions: [{}] }] },
  ])
})

test('a client from the future is told which versions there are', async () => {
  const { client } = await setUp()
  const reply = await client.exchange(encodeRequest('ApiVersions', {}, 99))
  expect(reply.readInt16BE(4)).toBe(KafkaError.UNSUPPORTED_VERSION)
  expect(reply.length).toBe(10 + 6 * reply.readInt32BE(6))
})

test('requests are found wherever the stream is cut', () => {
  const requests = [encodeRequest('Metadata', {}), encodeRequest('ListGroups', {})]
  const stream = Buffer.concat(requests)
  for (let size = 1; size <= stream.length; size++) {
    const frames = new RequestFrames()
    const found = []
    for (let at = 0; at < stream.length; at += size) {
      frames.push(stream.subarray(at, at + size))
      for (let frame = frames.next(); frame; frame = frames.next()) found.push(frame)
    }
    expect(found).toEqual(requests.map((request) => request.subarray(4)))
  }
})
