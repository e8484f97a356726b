import { State } from '../protocol/chunk-states.ts'
import type { Pass } from '../schedule/pass.ts'
import { type CommitEntry, type CommitTarget, OffsetCommitter } from './offset-committer.ts'

/** At most once: a record may start only once a commit has passed it, and a started record never runs again. */
export class AheadCommitter extends OffsetCommitter {
  protected override readonly doneState: number = State.running
  readonly #window: number

  /** `window` is the most unfinished records of one partition that are committed, and so the most that a crash loses. */
  constructor(source: CommitTarget, passes: () => Iterable<Pass>, window: number) {
    super(source, passes)
    this.#window = window
  }

  protected override entryFor(pass: Pass): CommitEntry | undefined {
    if (pass.stage === 'drained') return this.#giveBack(pass)
    const wanted = pass.progress.afterUnfinished(this.#window) ?? pass.owned.position
    const committed = pass.ceiling('committed')!
    if (wanted === undefined || wanted <= committed) return undefined
    // The ceiling rises only on an acknowledgement, so it is sent even if the group holds it already.
    pass.ledger.inDoubt = true
    return this.entryAt(pass, State.running, wanted)
  }

  protected override acknowledged(entry: CommitEntry): void {
    super.acknowledged(entry)
    entry.pass.limit('committed', entry.offset)
  }

  /** Moves the commit back to the first record that was not started, or as near to it as the map can describe. */
  #giveBack(pass: Pass): CommitEntry | undefined {
    const entry = this.entryAt(pass, State.running)
    if (entry?.cutAt === undefined) return entry
    return this.entryAt(pass, State.running, pass.progress.highWater(State.running))
  }
}
