import { setTimeout as sleep } from 'node:timers/promises'
import { defineHandler, type SetupContext } from 'heddle/handler'

export interface CountingConfig {
  readonly waitMs?: number
  readonly outputTopic?: string
}

/** Keeps nothing, so that all the memory of its process is the processor's. */
export default defineHandler(import.meta.url, {
  setup: ({ config = {} }: SetupContext<CountingConfig | undefined>) => config,
  async handle({ key, value }, { resources: { waitMs, outputTopic }, emit }) {
    if (waitMs) await sleep(waitMs)
    if (outputTopic) emit({ topic: outputTopic, key, value })
  },
})
