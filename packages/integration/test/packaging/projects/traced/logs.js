import { isMainThread } from 'node:worker_threads'
import { logs } from 'logs-api'

if (!isMainThread) logs.setGlobalLoggerProvider({ forceFlush: async () => console.log('Flushed on a thread') })
