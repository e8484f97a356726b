import { NEVER } from '../partition-history.ts'
import type { Check } from './check.ts'

export const abortedRead: Check = {
  find: ({ records }) =>
    records
      .filter((record) => record.aborted && record.startedAt !== NEVER)
      .map(({ offset }) => ({ offset, problem: 'reached a handler, though its transaction was aborted' })),
}

export const changedBytes: Check = {
  find: ({ records }) =>
    records
      .filter((record) => record.hasOtherDigest)
      .map(({ offset }) => ({ offset, problem: 'did not always have the same bytes' })),
}
