import { defineHandler, schemaRegistry } from 'heddle/handler'

export default defineHandler(import.meta.url, {
  value: schemaRegistry<string>({ url: process.env.TEST_REGISTRY_URL! }),
  handle: ({ topic, value }, { emit }) => emit({ topic: `${topic}.out`, value }),
})
