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

const headerGetter: TextMapGetter<RecordHeaders> = {
  keys: (headers) => headers.entries.map(([name]) => name),
  get: (headers, name) => headers.get(name)?.toString(),
}

/** Wraps each attempt in a process span, by OpenTelemetry's messaging conventions. */
export function traced(invoke: Invoke, groupId: string, clientId: string): Invoke {
  const tracer = trace.getTracer('heddle')
  return async (attempt) => {
    const { calls } = attempt
    const batched = attempt.work instanceof Batch
    const topics = new Set(calls.map((call) => call.segment.topic))
    const topic = topics.size === 1 ? attempt.call.segment.topic : undefined
    const { partition } = attempt.call.segment
    const onePartition = topic !== undefined && calls.every((call) => call.segment.partition === partition)
    const creations = calls.slice(0, MAX_LINKS).map(creationContext)
    const links = creations.flatMap((creation, i): Link[] => {
      const producer = trace.getSpanContext(creation)
      return producer === undefined ? [] : [{ context: producer, attributes: batched ? attributesOf(calls[i]!) : {} }]
    })
    const attributes: Attributes = {
      'messaging.system': 'kafka',
      'messaging.operation.name': 'process',
      'messaging.operation.type': 'process',
      'messaging.consumer.group.name': groupId,
      'messaging.client.id': clientId,
      ...(batched ? { 'messaging.batch.message_count': calls.length } : attributesOf(attempt.call)),
      ...(topic !== undefined && { 'messaging.destination.name': topic }),
      ...(onePartition && { 'messaging.destination.partition.id': String(partition) }),
    }
    // A batch has many producers, so it links to them; a single record also continues its producer's trace.
    const parent = batched ? ROOT_CONTEXT : creations[0]!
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

function creationContext(call: Call): Context {
  return propagation.extract(ROOT_CONTEXT, readHeaders(call.segment, call.index), headerGetter)
}

function attributesOf({ segment, index, offset }: Call): Attributes {
  return {
    'messaging.destination.name': segment.topic,
    'messaging.destination.partition.id': String(segment.partition),
    'messaging.kafka.offset': Number(offset),
    ...(segment.value(index) === null && { 'messaging.kafka.message.tombstone': true }),
  }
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
