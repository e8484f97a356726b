import { defineHandler } from 'heddle/handler'

export default defineHandler(import.meta.url, {
  setup() {
    throw new Error('the database refused')
  },
  handle() {},
})
