import { brotliCompressSync } from 'node:zlib'
import { defineHandler } from 'heddle/handler'

export default defineHandler(import.meta.url, {
  // Blocking is fine here: heartbeats and commits run on the main thread.
  handle({ topic, key, value }, { emit }) {
    if (value === null) return
    emit({ topic: `${topic}.archive`, key, value: brotliCompressSync(value), headers: { 'content-encoding': 'br' } })
  },
})
