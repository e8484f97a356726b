// Never finishes its setup, and has a clean-up that takes a while. Each step raises `config[0]`.
import { setTimeout as sleep } from 'node:timers/promises'
import { defineHandler } from 'heddle/handler'

export default defineHandler(import.meta.url, {
  setup({ config, defer }) {
    defer(() => sleep(100).then(() => Atomics.store(config, 0, 2)))
    Atomics.store(config, 0, 1)
    return sleep(600_000)
  },
  handle() {},
})
