import { type RecordHeaders, readHeaders } from '@heddle/core/records/record-headers'
import {
  type Attributes,
  type Context,
  context,
  type Link,
  propagation,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  type TextMapGetter,
  trace,
} from '@opentelemetry/api'
import { reportError } from '../../protocol/error-report.ts'
import { Batch, type Call } from '../lanes/call.ts'
import type { Invoke } from './invoke.ts'

/** The SDK's default limit; it would drop the rest. */
const MAX_LINKS = 128

const TOPIC = 'messaging.destination.name'
const PARTITION = 'messaging.destination.partition.id'

interface Origin {
  readonly parent: Context
  readonly links: Link[]
}

const headerGetter: TextMapGetter<RecordHeaders> = {
  keys: (headers) => headers.entries.map(([name]) => name),
  get: (headers, name) => headers.get(name)?.toString(),
}

/** Wraps each attempt in a process span, by OpenTelemetry's messaging conventions. */
export function traced(invoke: Invoke, groupId: string, clientId: string): Invoke {
  const tracer = trace.getTracer('heddle')
  return async (attempt) => {
    const attributes: Attributes = {
      'messaging.system': 'kafka',
      'messaging.operation.name': 'process',
      'messaging.operation.type': 'process',
      'messaging.consumer.group.name': groupId,
      'messaging.client.id': clientId,
    }
    const { parent, links } =
      attempt.work instanceof Batch
        ? describeBatch(attempt.calls, attributes)
        : describeRecord(attempt.call, attributes)
    const topic = attributes[TOPIC]
    const name = topic === undefined ? 'process' : `process ${topic}`
    const span = tracer.startSpan(name, { kind: SpanKind.CONSUMER, attributes, links }, parent)
    const active = trace.setSpan(parent, span)
    attempt.needExtras().traceHeaders = () => inject(trace.getActiveSpan() === undefined ? active : context.active())
    try {
      await context.with(active, invoke, undefined, attempt)
      const failure = attempt.extras?.abortReason ?? attempt.extras?.failures?.values().next().value?.error
      if (failure !== undefined) recordFailure(span, failure)
    } catch (error) {
      recordFailure(span, attempt.extras?.abortReason ?? error)
      throw error
    } finally {
      span.end()
    }
  }
}

/** Adds the record's place to `attributes`. A record continues its producer's trace. */
function describeRecord(call: Call, attributes: Attributes): Origin {
  addPlace(call, attributes)
  const parent = producerContext(call)
  const producer = trace.getSpanContext(parent)
  return { parent, links: producer === undefined ? [] : [{ context: producer }] }
}

/** Adds what the records share to `attributes`. A batch has many producers, so it only links to them. */
function describeBatch(calls: readonly Call[], attributes: Attributes): Origin {
  const { topic, partition } = calls[0]!.segment
  attributes['messaging.batch.message_count'] = calls.length
  if (calls.every(({ segment }) => segment.topic === topic)) {
    attributes[TOPIC] = topic
    if (calls.every(({ segment }) => segment.partition === partition)) attributes[PARTITION] = String(partition)
  }
  const links = calls.slice(0, MAX_LINKS).flatMap((call) => {
    const producer = trace.getSpanContext(producerContext(call))
    return producer === undefined ? [] : { context: producer, attributes: addPlace(call, {}) }
  })
  return { parent: ROOT_CONTEXT, links }
}

function producerContext({ segment, index }: Call): Context {
  return propagation.extract(ROOT_CONTEXT, readHeaders(segment, index), headerGetter)
}

function addPlace({ segment, index, offset }: Call, attributes: Attributes): Attributes {
  attributes[TOPIC] = segment.topic
  attributes[PARTITION] = String(segment.partition)
  attributes['messaging.kafka.offset'] = Number(offset)
  if (segment.value(index) === null) attributes['messaging.kafka.message.tombstone'] = true
  return attributes
}

function inject(from: Context): Record<string, string> {
  const headers: Record<string, string> = {}
  propagation.inject(from, headers)
  return headers
}

function recordFailure(span: Span, error: unknown): void {
  const report = reportError(error)
  span.recordException(report)
  span.setAttribute('error.type', report.code ?? report.name)
  span.setStatus({ code: SpanStatusCode.ERROR, message: report.message })
}
