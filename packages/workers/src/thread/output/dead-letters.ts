import { HeddleError, messageOf } from '@heddle/core/errors'
import { rawRecord } from '@heddle/core/records/record-decoder'
import { BatchAccumulator } from '@heddle/core/records/write/batch-accumulator'
import { type EncodedOutput, OutputEncoder } from '@heddle/core/records/write/output-encoder'
import { deadLetterHeaders } from '../../failures/dead-letter-headers.ts'
import { backoffMs } from '../../failures/retry-choice.ts'
import { type ErrorReport, reportError } from '../../protocol/error-report.ts'
import type { Link } from '../../protocol/link.ts'
import type { FailureReport, MainApi } from '../../protocol/messages.ts'
import type { WorkerSettings } from '../../protocol/settings.ts'
import type { Call } from '../lanes/call.ts'
import type { Timers } from '../run/timers.ts'
import type { Outbox } from './outbox.ts'
import { PartitionCounts } from './partition-counts.ts'

const SHORT_MESSAGE_CHARS = 100

interface Letter {
  readonly call: Call
  readonly error: ErrorReport
  readonly traceHeaders: Record<string, string> | undefined
  readonly written: () => void
  refusals: number
}

/** Writes failed records to the dead-letter topic. A record holds its lane until its letter is acknowledged. */
export class DeadLetters {
  readonly #settings: WorkerSettings
  readonly #main: Link<MainApi>
  readonly #outbox: Outbox
  readonly #timers: Timers
  readonly #counts: PartitionCounts
  readonly #onLaneFree: () => void
  // The broker decides what is too large: the record has been accepted once already.
  readonly #encoder = new OutputEncoder({ maxRecordBytes: Number.POSITIVE_INFINITY })

  constructor(settings: WorkerSettings, main: Link<MainApi>, outbox: Outbox, timers: Timers, onLaneFree: () => void) {
    this.#settings = settings
    this.#main = main
    this.#outbox = outbox
    this.#timers = timers
    this.#onLaneFree = onLaneFree
    this.#counts = settings.delivery === 'exactly-once' ? outbox.counts : new PartitionCounts(main, 'dead-letter')
  }

  /** Resolves once the letter is acknowledged, which is never if its feed is dropped first. */
  write(call: Call, error: unknown, traceHeaders: Record<string, string> | undefined): Promise<void> {
    return new Promise((written) => {
      void this.#try({ call, error: reportError(error), traceHeaders, written, refusals: 0 })
    })
  }

  async #try(letter: Letter): Promise<void> {
    const { call } = letter
    const { feed } = call
    if (!call.mayStart && letter.refusals > 0) return this.#tryLater(letter)
    feed.finishing.add()
    try {
      await this.#send(this.#encode(letter), call)
      this.#report(letter, letter.error, 'dead-letter')
      feed.finish(call)
      feed.handled(call)
      letter.written()
      this.#onLaneFree()
    } catch (refusal) {
      const message = `Its dead letter was not written: ${messageOf(refusal)} The record failed with: ${letter.error.message}`
      this.#report(letter, reportError(new HeddleError('HEDDLE_DEAD_LETTER_FAILED', message)), 'blocked')
      letter.refusals++
      this.#tryLater(letter)
    } finally {
      feed.finishing.remove()
    }
  }

  #tryLater(letter: Letter): void {
    const delay = backoffMs(undefined, letter.refusals, this.#settings.retry, Math.random())
    this.#timers.after(Math.max(delay, 10), [letter.call], () => void this.#try(letter))
  }

  async #send(output: EncodedOutput, call: Call): Promise<void> {
    this.#counts.refreshIfOld()
    const count = this.#counts.known(output.topic) ?? (await this.#counts.lookUp(output.topic))
    if (this.#settings.delivery === 'exactly-once') return this.#outbox.hold(output, call)
    // A batch of its own, so that the broker's refusal of one letter does not take others with it.
    const accumulator = new BatchAccumulator({ codec: this.#settings.deadLetterCodec, maxBatchBytes: 0 })
    accumulator.add(output, count)
    await this.#main.ask('deadLetter', accumulator.drain())
  }

  #encode({ call, error, traceHeaders, refusals }: Letter): EncodedOutput {
    const record = rawRecord(call.segment, call.index)
    // A refused letter may have been just too large, so the next leaves out what it can.
    const brief = { ...error, stack: undefined, message: error.message.slice(0, SHORT_MESSAGE_CHARS) }
    const headers = deadLetterHeaders(record, {
      groupId: this.#settings.groupId,
      attempts: call.attempts,
      error: refusals === 0 ? error : brief,
      logAppendTime: call.segment.hasLogAppendTime(call.index),
    })
    const trace = Object.entries(traceHeaders ?? {}).filter(([name]) => record.headers.get(name) === undefined)
    const { key, value } = record
    return this.#encoder.encode({ topic: this.#settings.deadLetterTopic!, key, value, headers: [...headers, ...trace] })
  }

  #report({ call }: Letter, error: ErrorReport, outcome: FailureReport['outcome']): void {
    this.#main.tell('failed', call.feed.id, { offset: call.offset, attempt: call.attempts, error, outcome })
  }
}
