import './fakes/install.ts'
import * as fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { AheadCommitter } from '../../src/commit/ahead-committer.ts'
import { OffsetCommitter } from '../../src/commit/offset-committer.ts'
import { Pool } from '../../src/pool/pool.ts'
import { Progress } from '../../src/progress/progress.ts'
import { State } from '../../src/protocol/chunk-states.ts'
import { Assignment } from '../../src/schedule/assignment.ts'
import { Leftovers } from '../../src/schedule/leftovers.ts'
import { OutputSends } from '../../src/schedule/output-sends.ts'
import { Feed } from '../../src/thread/lanes/feed.ts'
import { Lane } from '../../src/thread/lanes/lane.ts'
import { HeldOutputs } from '../../src/thread/output/held-outputs.ts'
import { Permits } from '../../src/thread/run/permits.ts'
import { Worker } from '../../src/thread/worker.ts'
import { outages, scenarios } from './scenario.ts'
import { simulate } from './simulate.ts'

// biome-ignore lint/suspicious/noExplicitAny: reaches into any class
type Anything = any

/** Replaces a method. `broken` gets the real one, bound, and the arguments. */
function plant(
  owner: { prototype: Anything },
  method: string,
  broken: (real: Anything, ...args: Anything[]) => unknown,
) {
  const real = owner.prototype[method]
  vi.spyOn(owner.prototype, method).mockImplementation(function (this: object, ...args: unknown[]) {
    return broken(real.bind(this), ...args)
  })
}

function allFinished(this: Progress) {
  return [...this.doneRanges(State.finished)]
}

const bugs = [
  {
    bug: 'a commit of what is handled but not finished',
    plant: () => plant(Progress, 'lowest', (real) => real(State.handled)),
    among: scenarios('at-least-once', 'partition', false),
    breaks: 'no commit passes unfinished work',
  },
  {
    bug: 'an offset map of what is merely started',
    plant: () => plant(Progress, 'doneRanges', (real) => real(State.running)),
    among: scenarios('at-least-once', 'key', false),
    breaks: 'no commit passes unfinished work',
  },
  {
    bug: 'a hand-over with no offset map',
    plant: () => plant(Progress, 'doneRanges', () => []),
    among: scenarios('at-least-once', 'key', false),
    breaks: 'nothing repeats after a clean hand-over',
  },
  {
    bug: 'an offset map that goes on past a record whose lane has moved on',
    plant: () => vi.spyOn(Progress.prototype, 'skippableFrom').mockImplementation(allFinished),
    among: scenarios('at-least-once', 'partition', false),
    breaks: 'a replay would leave no lane at an older record',
  },
  {
    bug: 'a restart that skips all that is finished',
    plant: () =>
      plant(OffsetCommitter, 'resumePoint', async (real, pass) => ({
        ...(await real(pass)),
        skip: allFinished.call(pass.progress),
      })),
    among: scenarios('at-least-once', 'partition', true).map((scenario) => ({
      ...scenario,
      threads: 1,
      handler: 'handle',
      // Or the check of a commit's map would find it first.
      maxMetadataChars: 0,
      actions: [[25, { do: 'kill thread', seat: 0, thread: 0 }]],
    })),
    breaks: 'a lane ends on its newest run',
  },
  {
    bug: 'outputs that stay queued when their partition leaves',
    plant: () => plant(OutputSends, 'released', () => {}),
    among: outages('partition'),
    breaks: 'no output leaves after its partition',
  },
  {
    bug: 'a withdrawal that leaves the other partitions waiting',
    plant: () => plant(Assignment, 'restartAtOnce', () => {}),
    among: outages('partition'),
    breaks: 'the group catches up',
  },
  {
    bug: 'a revoke that does not wait for running handlers',
    plant: () => plant(Worker, 'settle', async () => {}),
    among: scenarios('at-least-once', 'partition', false),
    breaks: 'nothing repeats after a clean hand-over',
  },
  {
    bug: 'two records of a key at once',
    plant: () => vi.spyOn(Lane.prototype, 'free', 'get').mockReturnValue(true),
    among: scenarios('at-least-once', 'key', false),
    breaks: 'a lane never overlaps',
  },
  {
    bug: "a new pass that does not wait for the last one's handlers",
    plant: () => plant(Leftovers, 'outwait', async () => {}),
    among: scenarios('at-least-once', 'partition', true),
    breaks: 'a lane never overlaps',
  },
  {
    bug: 'a permit for everyone who asks',
    plant: () => plant(Permits, 'tryAcquire', () => true),
    among: scenarios('at-least-once', 'none', false),
    breaks: 'concurrency is respected',
  },
  {
    bug: 'a lost wake-up',
    plant: () => plant(Feed, 'wake', () => {}),
    among: scenarios('at-most-once', 'partition', false),
    breaks: 'the group catches up',
  },
  {
    bug: 'a transaction with all outputs that are at hand',
    plant: () => plant(HeldOutputs, 'take', (real, feed) => real(feed, () => true)),
    among: scenarios('exactly-once', 'key', false),
    breaks: 'a transaction holds no output beyond its offsets',
  },
  {
    bug: 'handling ahead of the commit under at-most-once',
    plant: () => plant(Progress, 'setCeiling', (real, offset) => real(offset >= 0n ? undefined : offset)),
    among: scenarios('at-most-once', 'partition', true),
    breaks: 'at most once is never twice',
  },
  {
    bug: 'a clean stop that keeps what was committed ahead',
    plant: () => plant(AheadCommitter, 'entryFor', (real, pass) => (pass.stage === 'drained' ? undefined : real(pass))),
    among: scenarios('at-most-once', 'none', false),
    breaks: 'nothing is lost',
  },
  {
    bug: 'a watchdog that outlives the stop',
    plant: () => plant(Pool, 'start', (real) => setInterval(() => {}, 100) && real()),
    among: scenarios('at-least-once', 'partition', false),
    breaks: 'no timer outlives a stop',
  },
]

afterEach(() => void vi.restoreAllMocks())

test.each(bugs)('the simulation catches $bug', async ({ plant, among, breaks }) => {
  plant()
  const unbroken = (error: Error) => !error.message.startsWith(`Broken: ${breaks}`)
  const property = fc.property(among, (scenario) => simulate(scenario).then(() => true, unbroken))
  await expect(fc.assert(property, { seed: 1, numRuns: 1000, endOnFailure: true })).rejects.toThrow('Counterexample')
})
