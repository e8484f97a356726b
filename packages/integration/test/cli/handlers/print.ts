import { defineHandler, string } from 'heddle/handler'

export default defineHandler(import.meta.url, {
  value: string(),
  handle(record) {
    console.log(JSON.stringify({ value: record.value }))
  },
})
