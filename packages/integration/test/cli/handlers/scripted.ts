import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { defineHandler, string } from 'heddle/handler'

/** Does what each record's value says: `fail WHY`, `await FILE`, or nothing. */
export default defineHandler(import.meta.url, {
  value: string(),
  async handle({ value }, { log }) {
    if (value?.startsWith('fail ')) throw new Error(value.slice(5))
    if (value?.startsWith('await ')) {
      log.info('falling asleep')
      while (!existsSync(value.slice(6))) await sleep(20)
    }
  },
})
