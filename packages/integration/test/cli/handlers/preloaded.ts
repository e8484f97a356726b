import { isMainThread } from 'node:worker_threads'

console.log(JSON.stringify({ preloaded: isMainThread ? 'main' : 'thread' }))
