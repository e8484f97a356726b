import type { Cluster } from '@heddle/core/cluster/cluster'
import type { TopicMetadata } from '@heddle/core/cluster/cluster-view'
import { HeddleError } from '@heddle/core/errors'
import type { EncodedOutput } from '@heddle/core/records/write/index'
import { abortable } from '@heddle/core/waits'
import { withoutDeadLetterHeaders } from '@heddle/workers/failures/dead-letter-headers'
import { requireTopic } from '../connection.ts'
import { RecordWriter } from '../record-writer.ts'
import { explained } from '../terminal/explained.ts'
import { counted } from '../terminal/format.ts'
import { type DeadLetter, REPLAYS_HEADER } from './dead-letter.ts'
import type { Ledger } from './ledger.ts'

// A window is sent, then recorded. It bounds what a crash between the two can make a later replay send again.
const WINDOW_RECORDS = 500
const WINDOW_BYTES = 512 * 1024

export interface Resend {
  readonly letter: DeadLetter
  readonly output: EncodedOutput
}

/** Sends dead letters back as they first were, and records each in the ledger once it is acknowledged. */
export class Resender {
  /** How many have been sent and recorded. */
  resent = 0
  readonly #cluster: Cluster
  readonly #ledger: Ledger
  readonly #writer: RecordWriter
  readonly #to: string | undefined
  readonly #stop: AbortSignal
  readonly #topics = new Map<string, Promise<TopicMetadata>>()
  #window: Resend[] = []
  #windowBytes = 0
  #opened: Promise<void> | undefined

  constructor(cluster: Cluster, ledger: Ledger, to: string | undefined, stop: AbortSignal) {
    this.#cluster = cluster
    this.#ledger = ledger
    this.#writer = new RecordWriter(cluster)
    this.#to = to
    this.#stop = stop
  }

  /** Writes nothing. Throws if this dead letter has nowhere to go, or is too large. */
  async prepare(letter: DeadLetter): Promise<Resend> {
    const { record, origin } = letter
    const topic = this.#to ?? origin.topic
    if (!topic) throw new HeddleError('HEDDLE_INVALID_OUTPUT', 'It names no original topic. Pass --to.')
    const { partitions } = await this.#topics.getOrInsertComputed(topic, () => requireTopic(this.#cluster, topic))
    // Its first producer may have partitioned in its own way, and the key's other records are where that put them.
    const partition = topic === origin.topic && partitions[origin.partition ?? -1] ? origin.partition : undefined
    const headers = withoutDeadLetterHeaders(record.headers).filter(([name]) => name !== REPLAYS_HEADER)
    headers.push([REPLAYS_HEADER, Buffer.from(String(letter.replays + 1))])
    return { letter, output: this.#writer.encode({ topic, partition, key: record.key, value: record.value, headers }) }
  }

  async add(resend: Resend): Promise<void> {
    if (this.#window.length >= WINDOW_RECORDS || this.#windowBytes + resend.output.size > WINDOW_BYTES)
      await this.flush()
    this.#window.push(resend)
    this.#windowBytes += resend.output.size
  }

  async flush(): Promise<void> {
    const window = this.#window
    this.#window = []
    this.#windowBytes = 0
    if (window.length === 0) return
    this.#stop.throwIfAborted()
    this.#opened ??= this.#ledger.open(this.#writer)
    // A stop is obeyed up to here. What has been sent must be recorded, or the next replay would send it again.
    await abortable(this.#opened, this.#stop)

    const accepted = new Set<EncodedOutput>()
    const letters = (sent: boolean): DeadLetter[] =>
      window.filter(({ output }) => accepted.has(output) === sent).map(({ letter }) => letter)
    try {
      await this.#writer.send(
        window.map(({ output }) => output),
        accepted,
      )
    } catch (cause) {
      throw explained(cause, `Could not replay ${named(letters(false))}.`)
    } finally {
      await this.#record(letters(true))
    }
  }

  async #record(sent: readonly DeadLetter[]): Promise<void> {
    if (sent.length === 0) return
    try {
      await this.#ledger.add(
        this.#writer,
        sent.map(({ record }) => record),
      )
    } catch (cause) {
      throw explained(
        cause,
        `Sent ${named(sent)}, which the next replay may send again: the ledger could not be written.`,
      )
    }
    this.resent += sent.length
  }
}

function named(letters: readonly DeadLetter[]): string {
  const [first, last] = [letters[0]?.id, letters.at(-1)?.id]
  return first === last
    ? `dead letter ${first}`
    : `${counted(letters.length, 'dead letter')}, between ${first} and ${last}`
}
