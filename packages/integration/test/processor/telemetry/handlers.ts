import { trace } from '@opentelemetry/api'
import { defineHandler, NonRetryableError, string } from 'heddle/handler'

export const each = defineHandler(import.meta.url, {
  value: string(),
  setup: ({ config }) => config,
  async handle(record, { resources, emit }) {
    await new Promise((resolve) => setTimeout(resolve, 1))
    trace.getTracer('user').startSpan(`inner ${record.value}`).end()
    if (record.value !== 'good') throw new NonRetryableError('refused')
    emit({ topic: resources.out, value: record.value, headers: record.headers })
  },
})

export const together = defineHandler(import.meta.url, { handleBatch() {} })
