import kafkajs, { type EachBatchHandler, type KafkaMessage } from 'kafkajs'
import PQueue from 'p-queue'
import { readJob } from './job.ts'
import { Tally, watchTallies } from './tally.ts'
import { enrich, HEADER, parse, peerHandler, wait } from './work.ts'

const { CompressionCodecs, CompressionTypes, Kafka, logLevel, Partitioners } = kafkajs
const job = readJob()
const tally = new Tally(watchTallies())
const kafka = new Kafka({ brokers: job.brokers, ssl: job.ca ? { ca: [job.ca] } : false, logLevel: logLevel.NOTHING })

// KafkaJS brings gzip alone and takes the other codecs as plug-ins.
if (job.compressed) {
  const { snappy, lz4, zstd } = (await import('@platformatic/kafka')).compressionsAlgorithms
  CompressionCodecs[CompressionTypes.Snappy] = () => ({ decompress: snappy.decompressSync })
  CompressionCodecs[CompressionTypes.LZ4] = () => ({ decompress: lz4.decompressSync })
  CompressionCodecs[CompressionTypes.ZSTD] = () => ({ decompress: zstd.decompressSync })
}

async function inPartitionOrder(): Promise<EachBatchHandler> {
  const handle = await peerHandler<KafkaMessage>(tally, ({ headers }) => headers?.[HEADER])
  return async ({ batch }) => {
    for (const message of batch.messages) handle(message, batch.partition)
  }
}

function waitInKeyOrder(): EachBatchHandler {
  const queue = new PQueue({ concurrency: job.inFlight })
  return async ({ batch }) => {
    tally.begin()
    const lanes = Map.groupBy(batch.messages, ({ key }) => key!.toString('latin1'))
    await queue.addAll(
      Array.from(lanes.values(), (messages) => async () => {
        for (const { value } of messages) {
          const { amount } = parse(value!)
          await wait()
          tally.add(amount)
        }
      }),
    )
  }
}

async function pipe(): Promise<EachBatchHandler> {
  const producer = kafka.producer({ idempotent: true, createPartitioner: Partitioners.DefaultPartitioner })
  await producer.connect()
  return async ({ batch }) => {
    tally.begin()
    let checksum = 0
    const messages = batch.messages.map(({ key, value }) => {
      const order = parse(value!)
      checksum += order.amount
      return { key, value: JSON.stringify(enrich(order)) }
    })
    await producer.send({ topic: job.outputTopic, acks: -1, messages })
    tally.add(checksum, messages.length)
  }
}

const consumer = kafka.consumer({ groupId: job.groupId })
consumer.on(consumer.events.CRASH, ({ payload }) => console.error(payload.error))
await consumer.subscribe({ topics: [job.topic], fromBeginning: true })
await consumer.run({
  eachBatch: await (job.workload === 'wait' ? waitInKeyOrder() : job.workload === 'pipe' ? pipe() : inPartitionOrder()),
  partitionsConsumedConcurrently: job.workload === 'wait' ? job.partitions.length : 1,
})
