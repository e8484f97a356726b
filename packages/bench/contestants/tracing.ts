import { SpanKind, trace } from '@opentelemetry/api'
import { BatchSpanProcessor, NodeTracerProvider, type SpanExporter } from '@opentelemetry/sdk-trace-node'
import { readJob } from './job.ts'

// The real SDK, sampling everything. Only the export is left out, which would cost every contestant the same.
const discard: SpanExporter = { export: (_, done) => done({ code: 0 }), shutdown: async () => {} }
new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(discard)] }).register()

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
