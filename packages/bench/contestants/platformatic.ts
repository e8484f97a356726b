import { Consumer, type Message, type MessageToProduce, Producer } from '@platformatic/kafka'
import { readJob } from './job.ts'
import { Tally, watchTallies } from './tally.ts'
import { enrich, HEADER, parse, peerHandler, wait } from './work.ts'

const job = readJob()
const tally = new Tally(watchTallies())
const client = { clientId: 'peer', bootstrapBrokers: job.brokers, ...(job.ca && { tls: { ca: job.ca } }) }
const consumer = new Consumer({
  ...client,
  groupId: job.groupId,
  autocommit: 5000,
  ...(job.contestant !== 'platformatic-default' && { maxBytes: job.fetchBytes }),
  // Two processes each have a group and half of the partitions, which spares them a rebalance at the start.
  partitionAssigner: (memberId) => [
    { memberId, assignments: new Map([[job.topic, { topic: job.topic, partitions: job.partitions }]]) },
  ],
})
const stream = await consumer.consume({ topics: [job.topic], mode: 'committed', fallbackMode: 'earliest', batch: true })

/** One send is in flight, which keeps the order, while the next fills. */
function pipe(): (message: Message) => void {
  const SEND_SIZE = 2000
  const producer = new Producer({ ...client, idempotent: true, acks: -1 })
  let messages: MessageToProduce[] = []
  let checksum = 0
  let sending = false
  async function send(): Promise<void> {
    while (messages.length > 0) {
      const sent = { messages, checksum }
      messages = []
      checksum = 0
      stream.resume()
      await producer.send({ messages: sent.messages })
      tally.add(sent.checksum, sent.messages.length)
    }
    sending = false
  }
  return ({ key, value }) => {
    const order = parse(value)
    checksum += order.amount
    messages.push({ topic: job.outputTopic, key, value: Buffer.from(JSON.stringify(enrich(order))) })
    if (messages.length >= SEND_SIZE) stream.pause()
    if (sending) return
    sending = true
    tally.begin()
    setImmediate(send)
  }
}

/** One task for each key that has records. Its commits run ahead of the work, which spares it any bookkeeping. */
async function waitInKeyOrder(): Promise<(message: Message) => void> {
  const { default: PQueue } = await import('p-queue')
  const queue = new PQueue({ concurrency: job.inFlight })
  const lanes = new Map<string, Buffer[]>()
  const enough = 2 * job.inFlight!
  let unfinished = 0
  async function run(key: string): Promise<void> {
    for (const value of lanes.get(key)!) {
      const { amount } = parse(value)
      await wait()
      tally.add(amount)
      if (--unfinished === enough) stream.resume()
    }
    lanes.delete(key)
  }
  return (message) => {
    tally.begin()
    if (++unfinished > enough) stream.pause()
    const key = message.key.toString('latin1')
    if (lanes.getOrInsert(key, []).push(message.value) === 1) void queue.add(() => run(key))
  }
}

const name = Buffer.from(HEADER)
const handle =
  job.workload === 'pipe'
    ? pipe()
    : job.workload === 'wait'
      ? await waitInKeyOrder()
      : await peerHandler<Message>(tally, ({ headers }) => headers.keys().find((key) => key.equals(name)))
stream.on('data', ({ messages, partition }) => {
  for (const message of messages) handle(message, partition)
})
