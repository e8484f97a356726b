import type { Call } from './call.ts'

/** Records that run in order: a partition's, or one key's. */
export class Lane {
  id: number
  /** Its calls that are running or between attempts. While there are any, no other may start. */
  active = 0
  /** Its calls that are not yet handled, wherever they are. A key's lane exists for as long as there are any. */
  members = 0
  /** It is in the scheduler's queue, or parked until its feed wakes. */
  listed = false
  head: Call | undefined = undefined
  nextInTable: Lane | undefined = undefined
  #tail: Call | undefined = undefined
  #lastInserted: Call | undefined = undefined

  constructor(id: number) {
    this.id = id
  }

  get free(): boolean {
    return this.active === 0 && this.head === undefined
  }

  append(call: Call): void {
    if (this.#tail === undefined) this.head = call
    else this.#tail.next = call
    this.#tail = call
  }

  /** Puts a call back at its place by offset. A run of them in rising order costs no search. */
  insert(call: Call): void {
    const hint = this.#lastInserted
    let before = hint !== undefined && hint.position < call.position ? hint : undefined
    let after = before === undefined ? this.head : before.next
    while (after !== undefined && after.position < call.position) {
      before = after
      after = after.next
    }
    call.next = after
    if (before === undefined) this.head = call
    else before.next = call
    if (after === undefined) this.#tail = call
    this.#lastInserted = call
  }

  shift(): Call {
    const call = this.head!
    this.head = call.next
    call.next = undefined
    if (this.head === undefined) this.#tail = undefined
    if (this.#lastInserted === call) this.#lastInserted = undefined
    return call
  }
}
