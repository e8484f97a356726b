import { expect, test } from 'vitest'
import { threadLimits } from '../src/pool/thread-limits.ts'

const GIB = 2 ** 30

test.for([
  ['in partition order', { ordering: 'partition' }, 24],
  ['in key order', { ordering: 'key' }, 48],
  ['with many calls in flight', { concurrency: 2000 }, 100],
  ['with no end of them', { concurrency: Infinity }, 192],
  ['with a limited main heap', { concurrency: 1000, resourceLimits: { maxOldGenerationSizeMb: 100 } }, 24],
  ['where the user names it', { resourceLimits: { maxOldGenerationSizeMb: 100, maxYoungGenerationSizeMb: 5 } }, 5],
])("a thread's young heap %s", ([_, options, young]) => {
  expect(threadLimits({ ...options, threads: 2 }, 8 * GIB)).toEqual({
    ...options.resourceLimits,
    maxYoungGenerationSizeMb: young,
  })
})

test('in a small container, V8 keeps its smaller young heap', () => {
  expect(threadLimits({ threads: 2 }, GIB).maxYoungGenerationSizeMb).toBeUndefined()
})
