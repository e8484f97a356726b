import { setTimeout as sleep } from 'node:timers/promises'
import type { Child } from '../../src/rig.ts'
import { until } from '../../src/rig.ts'
import { OUTLASTS_STALL_MS } from '../../src/stalls.ts'
import { expectCleanStop, untilMembers } from './example.ts'

/** Short enough to wait out after each kill, long enough for a machine that runs other tests too. */
export const shortTimeouts = { 'session.timeout.ms': OUTLASTS_STALL_MS, 'transaction.timeout.ms': OUTLASTS_STALL_MS }

/** Less than the examples' batch wait and commit interval, so that they always have work in hand. */
const FEED_EVERY_MS = 40

interface Upheaval {
  groupId: string
  start(): Child
  /** Produces the next few records. */
  feed(): Promise<void>
  /** A figure that grows while records are being finished. */
  progress(): Promise<number>
}

/**
 * Under steady load: kills a member three times, freezes one past its session and resumes it, and has members join and
 * leave. Returns those still running.
 */
export async function putThroughUpheaval({ groupId, start, feed, progress }: Upheaval): Promise<Child[]> {
  let feeding = true
  const load = (async () => {
    for (const end = Date.now() + 240_000; feeding && Date.now() < end; await sleep(FEED_EVERY_MS)) await feed()
  })()
  const working = async (members: number): Promise<void> => {
    await untilMembers(groupId, members)
    const before = await progress()
    await until(async () => (await progress()) > before, { intervalMs: 50 })
  }
  try {
    const members = [start(), start()]
    for (let kills = 0; kills < 3; kills++) {
      await working(2)
      await members.shift()!.kill('SIGKILL')
      await untilMembers(groupId, 1)
      members.push(start())
    }
    await working(2)
    members[0]!.signal('SIGSTOP')
    await working(1)
    members[0]!.signal('SIGCONT')
    await working(2)
    // The one that was frozen must be able to carry on alone.
    await expectCleanStop(members.pop()!)
    await working(1)
    return members
  } finally {
    feeding = false
    await load
  }
}
