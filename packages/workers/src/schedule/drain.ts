import { plainPartition } from '@heddle/core/topic-partition'
import { abortable, sleep, withDeadline } from '@heddle/core/waits'
import type { Committer } from '../commit/committer.ts'
import type { Thread } from '../pool/thread.ts'
import { State } from '../protocol/chunk-states.ts'
import { type CeilingName, CLOSED, type Pass } from './pass.ts'

const GAP_CHECK_MS = 20

/** Gaps are filled for this share of the time, which leaves the rest for what is running then. */
const GAP_SHARE = 0.8

/** Gaps cannot be filled under these. */
const HALTS: readonly CeilingName[] = ['broken', 'pause', 'truncated']

export interface DrainOptions {
  readonly timeoutMs: number
  readonly signal?: AbortSignal
  /** The threads whose handlers are told, in `onRevoked`. */
  readonly threads: () => Thread[]
  /** Given when the partitions are leaving this process. */
  readonly committer?: Pick<Committer, 'canRecord'>
}

/** Stops intake and finishes what runs, until the deadline. Returns the passes whose work a commit seemed able to record. */
export async function drain(passes: readonly Pass[], options: DrainOptions): Promise<Pass[]> {
  const { timeoutMs, signal, threads, committer } = options
  const fillUntil = performance.now() + timeoutMs * GAP_SHARE
  const partitions = passes.map(({ owned }) => plainPartition(owned))
  const feeds = passes.map((pass) => pass.id)
  const flush = (): Promise<unknown> =>
    Promise.allSettled(threads().map((thread) => thread.link.ask('flush', feeds, partitions)))
  const over = new AbortController()
  const recordable: Pass[] = []
  await withDeadline(Math.max(timeoutMs, 0), Error, [signal, over.signal], async (deadline) => {
    const settled = Promise.all(
      passes.map(async (pass) => {
        if (await stopIntake(pass, committer, fillUntil, deadline)) recordable.push(pass)
      }),
    )
    // One stuck handler must not keep the others from flushing, so the flush gets the last of the time in any case.
    const flushAt = sleep(Math.max(timeoutMs, 0) * (1 + GAP_SHARE) * 0.5, deadline).catch(() => {})
    try {
      const quiet = await abortable(Promise.race([settled.then(() => true), flushAt.then(() => false)]), deadline)
      await abortable(flush(), deadline)
      if (!quiet) await abortable(settled.then(flush), deadline)
    } catch {
      // Out of time. What is unfinished stays uncommitted.
    } finally {
      over.abort()
      for (const pass of passes) pass.limit('drain', CLOSED)
    }
  })
  return recordable
}

/** Returns whether a commit could record what the pass has done. */
async function stopIntake(
  pass: Pass,
  committer: DrainOptions['committer'],
  fillUntil: number,
  deadline: AbortSignal,
): Promise<boolean> {
  const canFill = (): boolean =>
    performance.now() < fillUntil && !deadline.aborted && !HALTS.some((name) => pass.ceilings.has(name))
  await settle(pass)
  if (committer === undefined) return false
  // Finished work that no commit could record would be repeated, so the records between are run instead.
  while (!committer.canRecord(pass)) {
    if (!canFill()) return false
    pass.limit('drain', pass.progress.highWater(State.running))
    do await sleep(GAP_CHECK_MS)
    while (canFill() && !committer.canRecord(pass))
    await settle(pass)
  }
  return true
}

async function settle(pass: Pass): Promise<void> {
  pass.limit('drain', CLOSED)
  await Promise.allSettled([...pass.threads].map((thread) => thread.link.ask('settle', pass.id)))
}
