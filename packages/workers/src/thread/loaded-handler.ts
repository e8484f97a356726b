import { RecordDecoder } from '@heddle/core/records/record-decoder'
import { type EncodedOutput, OutputEncoder } from '@heddle/core/records/write/output-encoder'
import { invalidOutput, type OutputRecord } from '@heddle/core/records/write/output-record'
import type { AnyHandler, HandlerLogger } from '../handler/handler.ts'
import type { WorkerSettings } from '../protocol/settings.ts'

/** A handler that is set up in this thread. */
export class LoadedHandler {
  readonly definition: AnyHandler
  readonly resources: unknown
  readonly log: HandlerLogger
  readonly decoder: RecordDecoder
  readonly batched: boolean
  readonly transactional: boolean
  readonly #encoder: OutputEncoder

  constructor(definition: AnyHandler, resources: unknown, log: HandlerLogger, settings: WorkerSettings) {
    this.definition = definition
    this.resources = resources
    this.log = log
    this.decoder = new RecordDecoder(definition.key, definition.value)
    this.batched = definition.handleBatch !== undefined
    this.transactional = settings.delivery === 'exactly-once'
    this.#encoder = new OutputEncoder(settings.output)
  }

  /** Trace headers replace those of the same name, which a handler that forwards its input's headers would repeat. */
  encode(output: OutputRecord, traceHeaders: Record<string, string> | undefined): EncodedOutput {
    // As a tombstone, a misspelt field would delete the key from a compacted topic.
    if (output?.value === undefined) throw invalidOutput('its value is undefined; for a tombstone, give null')
    if (traceHeaders === undefined) return this.#encoder.encode(output)
    const given = output.headers ?? []
    const kept = [...(Symbol.iterator in given ? given : Object.entries(given))].filter(
      ([name]) => !Object.hasOwn(traceHeaders, name),
    )
    return this.#encoder.encode({ ...output, headers: [...kept, ...Object.entries(traceHeaders)] })
  }
}
