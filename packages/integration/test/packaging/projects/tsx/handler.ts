import { isMainThread } from 'node:worker_threads'
import { defineHandler, json } from 'heddle/handler'
// Node alone runs neither an enum nor an import without its extension.
import { Factor } from './factor'

export default defineHandler(import.meta.url, {
  value: json<{ amount: number }>(),
  setup: ({ config }) => ({ topic: config }),
  async handle({ value }, { resources, emit }) {
    emit({ topic: resources.topic, value: { doubled: value.amount * Factor.Double, isMainThread } })
  },
})
