import { defineHandler, json } from 'heddle/handler'
import { z } from 'zod'

export const CHANNEL = 'page-views'

/** Views by page, since the thread's last report. */
export type Report = Map<string, number>

export default defineHandler(import.meta.url, {
  value: json(z.object({ page: z.string() })),

  // A message for each record would make the main thread the bottleneck, so each thread counts and reports in bulk.
  setup({ defer }) {
    const views: Report = new Map()
    const channel = new BroadcastChannel(CHANNEL)
    const report = (): void => {
      if (views.size > 0) channel.postMessage(views)
      views.clear()
    }
    const timer = setInterval(report, 250)
    defer(() => {
      clearInterval(timer)
      report()
      channel.close()
    })
    return { views }
  },

  // For a live display only: counts that were not yet reported are lost in a crash, though their records are committed.
  handle({ value: { page } }, { resources: { views } }) {
    views.set(page, (views.get(page) ?? 0) + 1)
  },
})
