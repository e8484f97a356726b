import { isMainThread } from 'node:worker_threads'
import { defineHandler, json } from 'heddle/handler'

export default defineHandler(import.meta.url, {
  value: json(),
  setup: ({ config }) => ({ topic: config }),
  async handle({ value }, { resources, emit }) {
    emit({ topic: resources.topic, value: { doubled: value.amount * 2, isMainThread } })
  },
})
