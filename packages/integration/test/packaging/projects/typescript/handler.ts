import { isMainThread } from 'node:worker_threads'
import { defineHandler, json, string } from 'heddle/handler'
import { z } from 'zod'

export default defineHandler(import.meta.url, {
  key: string(),
  value: json(z.object({ amount: z.number() })),
  setup: ({ config }: { config: string }) => ({ topic: config }),
  async handle({ key, value, offset }, { resources, emit }) {
    // @ts-expect-error: the value's type comes from the schema, and is not `any`
    value.price
    key satisfies string | null
    offset satisfies bigint
    emit({ topic: resources.topic, value: { doubled: value.amount * 2, isMainThread } })
  },
})
