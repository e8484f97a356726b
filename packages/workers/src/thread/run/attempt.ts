import { HeddleError } from '@heddle/core/errors'
import type { KafkaRecord } from '@heddle/core/records/record'
import type { EncodedOutput } from '@heddle/core/records/write/output-encoder'
import type { OutputRecord } from '@heddle/core/records/write/output-record'
import type { Failure } from '../../failures/retry-choice.ts'
import type { BatchContext, HandlerLogger } from '../../handler/handler.ts'
import { Batch, type Call, type Work } from '../lanes/call.ts'

export type AnyRecord = KafkaRecord<unknown, unknown>

/** What few attempts need, kept apart so that the rest stay small. */
export class Extras {
  outputs: EncodedOutput[] = []
  /** In a batch, the call that each output comes from, where the handler named it. */
  sources: (Call | undefined)[] | undefined = undefined
  /** What `finishAfter` was given. Each gives its failure instead of rejecting. */
  promises: Promise<Failure | undefined>[] | undefined = undefined
  /** The records that `fail` or a deserializer named. */
  failures: Map<Call, Failure> | undefined = undefined
  controller: AbortController | undefined = undefined
  abortReason: HeddleError | undefined = undefined
  /** Set while the handler has returned, and its outputs wait for their topic's partition count. Ends that wait. */
  leaveLookUp: (() => void) | undefined = undefined
  /** Headers that carry the attempt's span on to outputs and dead letters. */
  traceHeaders: (() => Record<string, string>) | undefined = undefined

  get onlyEmitted(): boolean {
    return this.promises === undefined && this.failures === undefined && this.abortReason === undefined
  }
}

/**
 * One try at a record or a batch, and the context that its handler sees. The context's functions are made on demand,
 * so a handler pays only for what it uses.
 */
export class Attempt implements BatchContext<unknown, unknown, unknown> {
  readonly work: Work
  /** The only call, or a batch's first. */
  readonly call: Call
  readonly attempt: number
  /** The decoded record, or a batch's records in the order of its calls. */
  decoded: AnyRecord | AnyRecord[] | undefined = undefined
  extras: Extras | undefined = undefined
  /** The handler has returned or thrown. */
  over = false
  /** What the sweep for timeouts has seen of it. */
  sighting: { readonly since: number; readonly stage: 'running' | 'aborted' | 'hung' } | undefined = undefined
  #callOfRecord: Map<AnyRecord, Call> | undefined = undefined

  constructor(work: Work, call: Call, attempt: number) {
    this.work = work
    this.call = call
    this.attempt = attempt
  }

  get calls(): readonly Call[] {
    return this.work instanceof Batch ? this.work.calls : [this.call]
  }

  /** It was aborted because one of its partitions left, which is no fault of any record. */
  get released(): boolean {
    return this.extras?.abortReason?.code === 'HEDDLE_PARTITION_RELEASED'
  }

  get resources(): unknown {
    return this.call.feed.handler.resources
  }

  get log(): HandlerLogger {
    const { segment, offset } = this.call
    const place = { topic: segment.topic, partition: segment.partition, offset: String(offset) }
    const { log } = this.call.feed.handler
    return log.child(this.work instanceof Batch ? { ...place, records: this.work.calls.length } : place)
  }

  get signal(): AbortSignal {
    const extras = this.needExtras()
    extras.controller ??= new AbortController()
    if (extras.abortReason !== undefined) extras.controller.abort(extras.abortReason)
    return extras.controller.signal
  }

  get emit(): (output: OutputRecord, source?: AnyRecord) => void {
    return (output, source) => {
      const extras = this.#extrasFor('emit')
      const { handler } = this.call.feed
      const from = this.work instanceof Batch ? this.#sourceCall(source) : undefined
      const encoded = handler.encode(output, extras.traceHeaders?.())
      // A first push would make room for 17.
      if (extras.outputs.length === 0) extras.outputs = [encoded]
      else extras.outputs.push(encoded)
      if (!(this.work instanceof Batch)) return
      extras.sources ??= []
      extras.sources.push(from)
    }
  }

  get finishAfter(): (done: PromiseLike<unknown>) => void {
    return (done) => {
      const extras = this.#extrasFor('finishAfter')
      if (typeof done?.then !== 'function') throw misuse('finishAfter takes a promise.')
      const failure = (error: unknown): Failure => ({ error, at: Date.now() })
      extras.promises ??= []
      extras.promises.push(Promise.resolve(done).then(() => undefined, failure))
    }
  }

  get fail(): (record: AnyRecord, error: unknown) => void {
    return (record, error) => {
      this.#extrasFor('fail')
      this.failCall(this.#callOf(record, 'fail'), error)
    }
  }

  failCall(call: Call, error: unknown): void {
    const extras = this.needExtras()
    extras.failures ??= new Map()
    extras.failures.set(call, { error, at: Date.now() })
  }

  /** From here on the attempt counts as failed whatever its handler does, with one exception in `Outcomes`. */
  abort(reason: HeddleError): void {
    const extras = this.needExtras()
    extras.abortReason ??= reason
    extras.controller?.abort(extras.abortReason)
    extras.leaveLookUp?.()
  }

  needExtras(): Extras {
    this.extras ??= new Extras()
    return this.extras
  }

  #extrasFor(method: string): Extras {
    if (this.over) throw misuse(`${method} was called after the handler had returned. Await the code that calls it.`)
    return this.needExtras()
  }

  #sourceCall(source: AnyRecord | undefined): Call | undefined {
    if (source !== undefined) return this.#callOf(source, 'emit')
    if (!this.call.feed.handler.transactional) return undefined
    throw misuse('Under exactly-once delivery, handleBatch must name the input: emit(output, record).')
  }

  #callOf(record: AnyRecord, method: string): Call {
    const { calls, decoded } = this
    this.#callOfRecord ??= new Map(Array.isArray(decoded) ? decoded.map((each, i) => [each, calls[i]!]) : [])
    const call = this.#callOfRecord.get(record)
    if (call === undefined) throw misuse(`${method} takes one of the records that handleBatch was given.`)
    return call
  }
}

/** A mistake in the handler's code, which must not send every record to the dead-letter topic. */
function misuse(message: string): HeddleError {
  return Object.assign(new HeddleError('HEDDLE_INVALID_STATE', message), { transient: true })
}
