import { connect } from 'node:net'
import { BatchAccumulator, OutputEncoder, stampBatch } from '@heddle/core/records/write/index'
import { RequestFrames } from '../src/broker/request-frames.ts'
import { apis } from '../src/protocol/apis.ts'
import { int16, int32, string } from '../src/protocol/field.ts'
import { WireReader, WireWriter } from '../src/protocol/wire.ts'

export function encodeRequest(name, request, version = apis[name].versions[1], clientId = 'wire') {
  const writer = new WireWriter()
  int16.write(writer, apis[name].key)
  int16.write(writer, version)
  int32.write(writer, 1)
  string.write(writer, clientId)
  Object.assign(writer, { version, flexible: version >= apis[name].flexible })
  writer.noTags()
  apis[name].request.write(writer, request)
  return Buffer.concat(writer.frame())
}

/** Sends single requests, built from the broker's own descriptions. Against Apache Kafka, it puts those to the test. */
export class WireClient {
  #waiting = []

  constructor(address, clientId = 'wire') {
    const [host, port] = address.split(':')
    const frames = new RequestFrames()
    this.clientId = clientId
    this.socket = connect({ host, port: Number(port), noDelay: true })
    this.socket.on('data', (piece) => {
      frames.push(piece)
      for (let frame = frames.next(); frame; frame = frames.next()) this.#waiting.shift()?.resolve(frame)
    })
    this.socket.on('error', () => {})
    this.socket.on('close', () => {
      for (const { reject } of this.#waiting.splice(0)) reject(new Error('connection closed'))
    })
  }

  exchange(bytes) {
    if (this.socket.destroyed) return Promise.reject(new Error('connection closed'))
    this.socket.write(bytes)
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }))
  }

  async send(name, request = {}, version = apis[name].versions[1]) {
    const reader = new WireReader(await this.exchange(encodeRequest(name, request, version, this.clientId)))
    Object.assign(reader, { version, flexible: version >= apis[name].flexible })
    int32.read(reader)
    if (name !== 'ApiVersions') reader.skipTags()
    const reply = apis[name].reply.read(reader)
    if (reader.advance(0) !== reader.bytes.length) throw new Error(`${name} v${version} has bytes left over`)
    return reply
  }

  /** A request about one partition, and that partition's answer. */
  async ask(name, topic, partition, request = {}, version = name === 'Fetch' ? 12 : undefined) {
    const defaults = { replicaId: -1, acks: -1, timeoutMs: 5000, minBytes: 1, maxBytes: 2 ** 24, generation: -1 }
    const topics = [{ name: topic, topicId: request.topicId, partitions: [{ maxBytes: 2 ** 20, ...partition }] }]
    return (await this.send(name, { ...defaults, topics, ...request }, version)).topics[0].partitions[0]
  }

  close() {
    this.socket.destroy()
  }
}

export function batchOf(records, stamp = {}, codec = 'none') {
  const accumulator = new BatchAccumulator({ codec, maxBatchBytes: 2 ** 20 })
  const encoder = new OutputEncoder({ maxRecordBytes: 2 ** 24 })
  for (const record of records)
    accumulator.add(encoder.encode({ topic: 't', ...(typeof record === 'string' ? { value: record } : record) }), 1)
  const [{ bytes }] = accumulator.drain()
  stampBatch(bytes, { producerId: -1n, producerEpoch: -1, baseSequence: -1, transactional: false, ...stamp })
  return Buffer.from(bytes)
}

export function joinRequest(groupId, { protocols = ['range'], ...fields } = {}) {
  return {
    groupId,
    memberId: '',
    instanceId: null,
    sessionTimeoutMs: 10_000,
    rebalanceTimeoutMs: 20_000,
    protocolType: 'test',
    protocols: protocols.map((name) => ({ name, metadata: Buffer.from(name) })),
    ...fields,
  }
}
