import { isMainThread } from 'node:worker_threads'
import { logs } from 'logs-api'

const place = isMainThread ? 'the main thread' : 'a thread'
logs.setGlobalLoggerProvider({ forceFlush: async () => console.log(`Flushed on ${place}`) })
