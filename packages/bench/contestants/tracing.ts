import { context, propagation, SpanKind, trace } from '@opentelemetry/api'
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks'
import { W3CTraceContextPropagator } from '@opentelemetry/core'
import { BatchSpanProcessor, type SpanExporter, TracerProvider } from '@opentelemetry/sdk-trace'
import { readJob } from './job.ts'

// The real SDK, sampling everything. Only the export is left out, which would cost every contestant the same.
const discard: SpanExporter = { export: (_, done) => done({ code: 0 }), shutdown: async () => {} }
trace.setGlobalTracerProvider(new TracerProvider({ spanProcessors: [new BatchSpanProcessor({ exporter: discard })] }))
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable())
propagation.setGlobalPropagator(new W3CTraceContextPropagator())

/** Gives a peer what Heddle does by itself: an active span for each record. */
export function traced<M extends object>(handle: (message: M, partition: number) => void): typeof handle {
  const { topic, groupId } = readJob()
  const tracer = trace.getTracer('peer')
  return (message, partition) => {
    const attributes = {
      'messaging.system': 'kafka',
      'messaging.operation.name': 'process',
      'messaging.operation.type': 'process',
      'messaging.consumer.group.name': groupId,
      'messaging.destination.name': topic,
      'messaging.destination.partition.id': String(partition),
      'messaging.kafka.offset': Number((message as { offset: bigint | string }).offset),
    }
    tracer.startActiveSpan(`process ${topic}`, { kind: SpanKind.CONSUMER, attributes }, (span) => {
      handle(message, partition)
      span.end()
    })
  }
}
