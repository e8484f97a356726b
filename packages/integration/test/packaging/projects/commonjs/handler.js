const { isMainThread } = require('node:worker_threads')
const { defineHandler, json } = require('heddle/handler')

module.exports = defineHandler(__filename, {
  value: json(),
  setup: ({ config }) => ({ topic: config }),
  async handle({ value }, { resources, emit }) {
    emit({ topic: resources.topic, value: { doubled: value.amount * 2, isMainThread } })
  },
})
