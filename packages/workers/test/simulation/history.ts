import type { KafkaRecord } from '@heddle/core/records/record'
import type { PartitionOffset } from '@heddle/core/topic-partition'
import { decodeOffsetMap } from '../../src/progress/offset-map.ts'
import type { FakePartition } from './fakes/fake-partition.ts'
import type { InputRecord } from './input.ts'
import type { Member } from './member.ts'
import { blamelessScripts, MAX_ATTEMPTS, type Script } from './scenario.ts'
import type { Actor } from './time/timeline.ts'
import type { World } from './world.ts'

/** One record's part in one call of the handler. */
export interface Run {
  readonly id: number
  readonly story: Story
  readonly member: Member
  readonly actor: Actor
  /** The assignment under which it began. */
  readonly owned: FakePartition | undefined
  /** What it does this time. */
  readonly script: Script
  handled: boolean
  /** Handled, and its `finishAfter` has resolved. */
  finished: boolean
  written: boolean
  /** It came behind a failed record of its lane in a batch, and may have to run again after that one. */
  provisional: boolean
  /** The `finishAfter` of its call rejects. */
  rejected: boolean
}

/** All that has happened to one record. */
export interface Story {
  readonly record: InputRecord
  readonly runs: Run[]
  /** The records before it in its lane. */
  readonly ahead: readonly Story[]
  decodings: number
  deadLetters: number
  /** Seeks that went back over it. */
  replays: number
  soughtPast: boolean
}

const timesWrong: Partial<Record<Script, number>> = {
  'throws twice': 2,
  ...{ poison: Infinity, 'always exits': Infinity },
  ...{ slow: Infinity, 'finishes late': Infinity, 'awaits flush': Infinity },
}

/** Watches handlers and the cluster from outside the processor, and notes the first promise that is broken. */
export class History {
  readonly stories = new Map<string, Story>()
  readonly notes: string[] = []
  broken: string | undefined
  readonly #world: World
  readonly #runs: Run[] = []
  readonly #calls = new Set<readonly Run[]>()
  /** Partitions where even an orderly hand-over could not record all finished work. */
  readonly #forgiven = new Set<number>()
  readonly #sought = new Set<number>()
  /** In order of time, without what came from a member that the group no longer gave the partition to. */
  readonly #effects = { run: [] as Story[], output: [] as Story[] }

  constructor(world: World) {
    this.#world = world
    for (const record of world.logs.flatMap((log) => log.records)) {
      const ahead = [...this.stories.values()].filter((story) => story.record.lane === record.lane)
      const blank = { decodings: 0, deadLetters: 0, replays: 0, soughtPast: false }
      this.stories.set(record.name, { record, runs: [], ahead, ...blank })
    }
  }

  note(line: string) {
    this.notes.push(`${this.#world.elapsedMs.toFixed(1).padStart(8)} ${line}`)
  }

  check(holds: boolean, promise: string, detail?: unknown) {
    if (holds || this.broken !== undefined) return
    this.broken = `Broken: ${promise}${detail === undefined ? '' : ` (${detail})`}`
    this.note(this.broken)
  }

  storyOf(name: string) {
    return this.stories.get(name)!
  }

  forgive(partition: number) {
    this.#forgiven.add(partition)
  }

  /** Whether the record may have been cut off: run again, or under at-most-once not run at all. */
  disturbed({ record }: Story) {
    return this.#world.scenario.harsh || this.#forgiven.has(record.partition)
  }

  sought(partition: number, offset: bigint) {
    this.#sought.add(partition)
    for (const story of this.#storiesOf(partition)) {
      if (story.record.offset < offset) story.soughtPast = true
      else story.replays++
    }
  }

  entered(member: Member, records: readonly KafkaRecord<unknown, string>[]): Run[] {
    const actor = this.#world.timeline.current
    const others = [...this.#calls].filter(([run]) => run!.member === member && run!.actor.alive)
    this.note(`${member.name} enters ${records.map(({ value }) => value).join(' ')}`)
    this.check(others.length < member.allowedConcurrency, 'concurrency is respected')
    // An attempt starts with its deserializer, and much can happen while that waits.
    const startedEarlier = records.some(({ value }) => this.storyOf(value).record.script === 'decodes late')
    const runs: Run[] = []
    for (const { value, offset, partition } of records) {
      const story = this.storyOf(value)
      const { record } = story
      this.check(record.offset === offset && record.partition === partition, 'a record keeps its bytes', value)
      this.check(startedEarlier || member.source.owned.has(partition), 'only owned partitions run', value)
      this.check(startedEarlier || !member.paused.has(partition), 'a paused partition starts nothing', value)
      this.check(!others.flat().some((run) => run.story.record.lane === record.lane), 'a lane never overlaps', value)
      this.#checkTurn(story, runs)
      const script = story.runs.length < (timesWrong[record.script] ?? 1) ? record.script : 'plain'
      const blank = { handled: false, finished: false, written: false, provisional: false, rejected: false }
      const owned = member.source.owned.get(partition)
      const run = { id: this.#runs.length, story, member, actor, owned, script, ...blank }
      if (this.#isOfOwner(run)) this.#checkUncommitted(story)
      for (const list of [runs, story.runs, this.#runs]) list.push(run)
    }
    this.#calls.add(runs)
    return runs
  }

  left(runs: readonly Run[], handled: readonly Run[]) {
    this.#calls.delete(runs)
    const failedLanes = new Set<string>()
    for (const run of runs) {
      const { lane } = run.story.record
      run.handled = handled.includes(run)
      run.provisional = failedLanes.has(lane)
      run.rejected = handled.some(({ script }) => script === 'finish rejects')
      if (!run.handled) failedLanes.add(lane)
      else if (this.#isOfOwner(run)) this.#effects.run.push(run.story)
    }
  }

  finished(runs: readonly Run[]) {
    for (const run of runs) run.finished = true
  }

  /** An output leaves its process, outside a transaction. */
  sent(runId: number) {
    const { member, owned, story } = this.#runs[runId]!
    if (this.#world.scenario.delivery !== 'at-least-once') return
    const isOwned = owned !== undefined && member.source.owned.get(story.record.partition) === owned
    this.check(isOwned, 'no output leaves after its partition', story.record.name)
  }

  /** An output is acknowledged, or its transaction committed. */
  written(runId: number) {
    const run = this.#runs[runId]!
    const { story } = run
    const { name } = story.record
    this.note(`the output of ${name} is written`)
    this.check(run.handled, "a failed attempt's outputs are discarded", name)
    this.check(!run.written, 'an output is written once', name)
    run.written = true
    if (this.#isOfOwner(run)) this.#effects.output.push(story)
    if (this.#world.scenario.delivery === 'exactly-once')
      this.check(run.finished, 'a failed flush has no outputs', name)
    this.#checkOnce(story)
    const inOrder = story.ahead.every((earlier) => this.#hasLeft(earlier) || this.#mayTrail(earlier))
    this.check(inOrder, 'outputs keep the order of their lane', name)
  }

  deadLettered(name: string) {
    const story = this.storyOf(name)
    this.note(`the dead letter of ${name} is written`)
    story.deadLetters++
    const { delivery, actions } = this.#world.scenario
    const killed = actions.some(([, action]) => action.do === 'kill thread')
    const mayShareBlame = delivery === 'at-most-once' || killed
    const blameless = blamelessScripts.some((script) => script === story.record.script)
    this.check(!blameless || mayShareBlame, 'only a record at fault is dead-lettered', name)
    this.#checkOnce(story)
  }

  committed({ partition, offset, metadata }: PartitionOffset, before: PartitionOffset | undefined) {
    const map = decodeOffsetMap(offset, metadata).ranges
    const { start } = this.#world.logs[partition]!
    this.note(
      `${partition}@${offset - start} is committed ${map.map(({ from, to }) => `[${from - start},${to - start})`)}`,
    )
    const { delivery } = this.#world.scenario
    if (delivery === 'at-most-once') return
    this.check(offset >= (before?.offset ?? 0n) || this.#sought.has(partition), 'commits never fall')
    const covered = coveredBy({ offset, metadata })
    for (const story of this.#storiesOf(partition)) {
      if (covered(story)) {
        this.check(this.isFinished(story), 'no commit passes unfinished work', story.record.name)
        const endsRight = story.ahead.every((earlier) => covered(earlier) || mayRunLate(earlier))
        this.check(endsRight, 'a replay would leave no lane at an older record', story.record.name)
      } else if (delivery === 'exactly-once' && story.replays === 0 && !story.soughtPast) {
        this.check(resultsOf(story) === 0, 'a transaction holds no output beyond its offsets', story.record.name)
      }
    }
  }

  /** Once the group has caught up, no lane's last run or last output is older than one before it. */
  checkLaneEnds() {
    if (this.#world.scenario.delivery !== 'at-least-once') return
    for (const [effect, stories] of Object.entries(this.#effects)) {
      for (const lane of Map.groupBy(stories, ({ record }) => record.lane).values()) {
        const last = lane.at(-1)!
        if (mayRunLate(last) || this.#sought.has(last.record.partition)) continue
        const newer = lane.find((story) => story.record.offset > last.record.offset && !this.#givenUp(story))
        this.check(!newer, `a lane ends on its newest ${effect}`, `${last.record.name} after ${newer?.record.name}`)
      }
    }
  }

  isInHandler(actor: Actor) {
    return this.#calls.values().some(([run]) => run!.actor === actor)
  }

  isFinished(story: Story) {
    const emits = this.#world.scenario.emits !== 'nothing'
    return this.#givenUp(story) || story.runs.some((run) => run.finished && (run.written || !emits))
  }

  #checkTurn(story: Story, batchSoFar: readonly Run[]) {
    const { name, lane } = story.record
    const { delivery } = this.#world.scenario
    const repeats = story.runs.some((run) => run.handled && !run.provisional)
    this.check(!repeats || this.disturbed(story), 'nothing repeats after a clean hand-over', name)
    const overtaken = batchSoFar.some(
      ({ story: { record } }) => record.lane === lane && record.offset >= story.record.offset,
    )
    this.check(!overtaken, 'a batch keeps the order of each lane', name)
    if (delivery === 'at-most-once') this.check(story.runs.length <= story.replays, 'at most once is never twice', name)
    for (const earlier of story.ahead) {
      const passed = this.#mayBePassed(earlier) || batchSoFar.some((run) => run.story === earlier)
      this.check(passed, 'a lane runs in order', `${name} before ${earlier.record.name}`)
    }
  }

  /** After a crash the next owner would skip the rest of its lane. */
  #checkUncommitted(story: Story) {
    const { scenario, group } = this.#world
    const { partition, name } = story.record
    const stored = group.offsets.get(partition)
    if (scenario.delivery !== 'at-least-once' || stored === undefined || this.#sought.has(partition)) return
    this.check(!coveredBy(stored)(story), 'what is committed does not run again', name)
  }

  #mayBePassed(story: Story) {
    if (this.#givenUp(story) || story.runs.some((run) => run.handled)) return true
    const { delivery } = this.#world.scenario
    if (delivery === 'at-most-once') return story.runs.length > 0 || isHopeless(story) || this.disturbed(story)
    // Its dead letter may be waiting for a transaction.
    return delivery === 'exactly-once' && (isHopeless(story) || story.runs.length >= MAX_ATTEMPTS)
  }

  #isOfOwner({ owned, story: { record } }: Run) {
    return owned !== undefined && this.#world.group.holders.get(record.partition)?.owned.get(record.partition) === owned
  }

  #hasLeft(story: Story) {
    return this.#givenUp(story) || story.runs.some((run) => run.written)
  }

  /** Whether an output may overtake this record's. A dead letter goes to another topic, in a batch of its own. */
  #mayTrail(story: Story) {
    const { delivery, givesUpBy } = this.#world.scenario
    const failed = isHopeless(story) || story.runs.some((run) => !run.handled)
    if (delivery === 'exactly-once') return givesUpBy === 'dead letter' && failed
    return failed || this.disturbed(story)
  }

  #givenUp(story: Story) {
    return story.deadLetters > 0 || story.soughtPast || (isHopeless(story) && this.#world.scenario.givesUpBy === 'skip')
  }

  #checkOnce(story: Story) {
    if (this.#world.scenario.delivery !== 'exactly-once' && this.disturbed(story)) return
    this.check(resultsOf(story) <= 1 + story.replays, 'each record has one output or dead letter', story.record.name)
  }

  #storiesOf(partition: number) {
    return this.stories.values().filter(({ record }) => record.partition === partition)
  }
}

function coveredBy({ offset, metadata }: Pick<PartitionOffset, 'offset' | 'metadata'>) {
  const { ranges } = decodeOffsetMap(offset, metadata)
  return ({ record: { offset: at } }: Story) => at < offset || ranges.some(({ from, to }) => from <= at && at < to)
}

function mayRunLate({ runs }: Story) {
  return runs.some((run) => run.rejected)
}

function isHopeless({ record, runs, decodings }: Story) {
  if (record.script === 'undecodable') return decodings > 0
  return runs.length > 0 && (record.script === 'poison' || record.script === 'always exits')
}

function resultsOf({ runs, deadLetters }: Story) {
  return deadLetters + runs.filter((run) => run.written).length
}
