import type { KafkaRecord } from '@heddle/core/records/record'
import type { AnyHandler, BatchContext } from '../../src/handler/handler.ts'
import { isNonRetryable, NonRetryableError } from '../../src/handler/handler-errors.ts'
import type { Run } from './history.ts'
import { OUTPUT } from './input.ts'
import type { Member } from './member.ts'
import type { World } from './world.ts'

export const TIMEOUT_MS = 400

/** Three of these fill what a thread holds for a transaction under a small budget. */
const LARGE_VALUE = Buffer.alloc(25_000)

type Decoded = KafkaRecord<Buffer | null, string>
/** `resources` are the records that wait for the thread's next flush. */
type Context = BatchContext<Buffer | null, string, Set<() => void>>

/** A handler that does what each record's script says, and tells the history. */
export function scriptedHandler(member: Member): AnyHandler {
  const { history, scenario } = member.world
  const call = (records: Decoded[], context: Context) => new HandlerCall(member, records, context).perform()
  return {
    value: { deserialize: (bytes) => decode(member.world, String(bytes)) },
    setup: () => new Set(),
    ...(scenario.orderBy && { orderBy: (record: Decoded) => record.key }),
    ...(scenario.handler === 'handle'
      ? { handle: (record, context) => call([record], context as Context) }
      : { handleBatch: call }),
    onRevoked(_partitions, { resources }) {
      for (const flush of resources) flush()
    },
    onError(error, record) {
      if (scenario.givesUpBy === 'dead letter') return undefined
      const { script } = history.storyOf(String(record.raw.value)).record
      return isNonRetryable(error) || script === 'undecodable' || script === 'always exits' ? 'skip' : 'retry'
    },
  }
}

function decode({ history, timeline }: World, name: string) {
  const story = history.storyOf(name)
  const { script } = story.record
  story.decodings++
  if (script === 'undecodable') throw new Error('It cannot be decoded.')
  if (script === 'registry down' && story.decodings % 2 === 1 && story.decodings < 4) {
    throw Object.assign(new Error('The registry is down.'), { transient: true })
  }
  return script === 'decodes late' ? timeline.current.sleep(12).then(() => name) : name
}

class HandlerCall {
  readonly #member: Member
  readonly #records: Decoded[]
  readonly #context: Context
  readonly #runs: Run[]
  readonly #promised: Promise<void>[] = []

  constructor(member: Member, records: Decoded[], context: Context) {
    this.#member = member
    this.#records = records
    this.#context = context
    this.#runs = member.world.history.entered(member, records)
  }

  /** Returns no promise where it need not wait, as that is the executor's fastest path. */
  perform() {
    const { timeline, scenario } = this.#member.world
    const ms = timeline.pick(scenario.handlerMs)
    this.#emit()
    const waits = this.#runs.flatMap((run) => this.#wait(run) ?? [])
    if (ms > 0) waits.push(timeline.current.sleep(ms))
    if (waits.length > 0) return Promise.all(waits).then(() => this.#end())
    // Computing takes time too, which is what ends a thread's slices.
    timeline.now += timeline.pick([0, 0, 2])
    return this.#end()
  }

  #emit() {
    const { emits } = this.#member.world.scenario
    if (emits === 'nothing') return
    this.#runs.forEach(({ id }, i) => {
      const value = emits === 'large records' ? LARGE_VALUE : null
      this.#context.emit({ topic: OUTPUT, key: String(id), value }, this.#records[i])
    })
  }

  #wait({ script, actor }: Run): Promise<unknown> | undefined {
    const thread = this.#member.threads.find((each) => each.actor === actor)
    if (script === 'slow') return actor.sleep(70)
    if (script === 'ignores its signal') return actor.sleep(thread ? 60_000 : 3 * TIMEOUT_MS)
    if (script === 'times out') return new Promise((done) => this.#context.signal.addEventListener('abort', done))
    if (thread === undefined) return undefined
    if (script === 'spins') actor.blockedUntil = Infinity
    else if (script === 'exits' || script === 'always exits') thread.die()
    else return undefined
    return new Promise(() => {})
  }

  #end() {
    const { history, scenario } = this.#member.world
    const runs = this.#runs
    const failures = new Map(runs.flatMap((run) => (errorOf(run) ? [[run, errorOf(run)] as const] : [])))
    const overran = runs.some(({ script }) => script === 'times out' || script === 'ignores its signal')
    const throws = failures.size > 0 && scenario.handler !== 'handleBatch that names failures'
    const handled = throws || overran ? [] : runs.filter((run) => !failures.has(run))
    history.left(runs, handled)
    if (throws) throw failures.values().next().value
    for (const [run, error] of failures) this.#context.fail(this.#records[runs.indexOf(run)]!, error)
    for (const run of handled) this.#finishLater(run)
    const finish = () => history.finished(handled)
    if (this.#promised.length === 0) return finish()
    this.#context.finishAfter(Promise.all(this.#promised).then(finish))
  }

  #finishLater({ script, actor }: Run) {
    const waiting = this.#context.resources
    const { promise, resolve, reject } = Promise.withResolvers<void>()
    const flush = () => waiting.delete(flush) && resolve()
    if (script === 'finishes late') actor.later(45, resolve)
    else if (script === 'finish rejects') actor.later(25, () => reject(new Error('The flush failed.')))
    else if (script === 'awaits flush') {
      waiting.add(flush)
      actor.later(250, flush)
    } else return
    this.#promised.push(promise)
  }
}

function errorOf({ script }: Run) {
  if (script === 'poison') return new NonRetryableError('It is poison.')
  return script === 'throws' || script === 'throws twice' ? new Error('It failed.') : undefined
}
