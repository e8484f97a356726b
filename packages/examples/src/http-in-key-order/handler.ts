import { defineHandler, NonRetryableError, RetryAfterError, type SetupContext, string } from 'heddle/handler'

export default defineHandler(import.meta.url, {
  key: string(),

  setup: ({ config }: SetupContext<{ apiUrl: string }>) => config,

  async handle({ topic, partition, offset, key, value }, { resources, signal }) {
    if (!key) throw new NonRetryableError('The record names no customer')
    const response = await fetch(`${resources.apiUrl}/customers/${encodeURIComponent(key)}`, {
      method: value === null ? 'DELETE' : 'PUT',
      // Delivery is at least once, so give the API a way to tell a repeat.
      headers: { 'content-type': 'application/json', 'idempotency-key': `${topic}-${partition}-${offset}` },
      body: value,
      signal,
    })
    // A connection is free for the next call only once its body is read.
    await response.arrayBuffer()
    if (response.ok) return

    const problem = `The API answered ${response.status}`
    const waitSeconds = Number(response.headers.get('retry-after'))
    if (waitSeconds > 0) throw new RetryAfterError(problem, waitSeconds * 1000)
    if (response.status === 400 || response.status === 422) throw new NonRetryableError(problem)
    throw new Error(problem)
  },
})
