import './sdk.ts'
import { createProcessor } from 'heddle'
import { each, together } from './handlers.ts'

const { single, batch, preload, ...options } = JSON.parse(process.argv[2])
await createProcessor({
  ...options,
  threads: 2,
  topics: { [single]: each, [batch]: together },
  preload: preload ? [new URL('./sdk.ts', import.meta.url)] : [],
}).run({ untilEnd: true })
