import { setTimeout as sleep } from 'node:timers/promises'
import { defineHandler, string } from 'heddle/handler'

/** Does what each record's value says: `fail WHY`, `sleep MS`, or nothing. */
export default defineHandler(import.meta.url, {
  value: string(),
  async handle({ value }, { log }) {
    if (value?.startsWith('fail ')) throw new Error(value.slice(5))
    if (value?.startsWith('sleep ')) {
      log.info('falling asleep')
      await sleep(Number(value.slice(6)))
    }
  },
})
