import { defineHandler, json } from 'heddle/handler'
import { z } from 'zod'

const Transfer = z.object({ id: z.string(), from: z.string(), to: z.string(), cents: z.int().positive() })

export default defineHandler(import.meta.url, {
  value: json(Transfer),

  // After an abort or a crash this runs again, so it has no effect but `emit`.
  handle({ topic, value: { id, from, to, cents } }, { emit }) {
    emit({ topic: `${topic}.ledger`, key: from, value: { transfer: id, cents: -cents } })
    emit({ topic: `${topic}.ledger`, key: to, value: { transfer: id, cents } })
  },
})
