const realSetImmediate = setImmediate

/** Node runs all ticks and microtasks between two immediates, so many can be queued for one turn of its loop. */
const STEPS_PER_TURN = 32

export interface Timer {
  readonly actor: Actor
  at: number
  action: (() => void) | undefined
  /** Whether it would keep a process alive. */
  holds: boolean
}

/**
 * A thread, or the cluster. Actors reach one another only through the timeline, so all that follows from one step,
 * microtasks included, belongs to one actor, and an actor that is dead or blocked runs no code at all.
 */
export class Actor {
  readonly timeline: Timeline
  /** A process's main thread, with which its other threads die. */
  readonly parent: Actor | undefined
  blockedUntil = 0
  #killed = false

  constructor(timeline: Timeline, parent?: Actor) {
    this.timeline = timeline
    this.parent = parent
  }

  get alive(): boolean {
    return !this.#killed && this.parent?.alive !== false
  }

  kill() {
    this.#killed = true
  }

  after(ms: number, action: () => void): Timer {
    return this.timeline.schedule({ actor: this, at: this.timeline.now + ms, action, holds: true })
  }

  /** For the simulation's own delays, which are no leak of the processor's. */
  later(ms: number, action: () => void) {
    this.after(ms, action).holds = false
  }

  sleep(ms: number) {
    return new Promise<void>((resolve) => this.later(ms, resolve))
  }
}

/** Virtual time and seeded chance. */
export class Timeline {
  now = 1000
  steps = 0
  current = new Actor(this)
  /** The latest first. */
  readonly #timers: Timer[] = []
  #seed: number

  constructor(seed: number) {
    this.#seed = seed
  }

  random() {
    this.#seed = (Math.imul(this.#seed, 1_664_525) + 1_013_904_223) >>> 0
    return this.#seed / 2 ** 32
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.random() * choices.length)]!
  }

  schedule(timer: Timer): Timer {
    const timers = this.#timers
    let place = timers.length
    for (; place > 0 && timers[place - 1]!.at <= timer.at; place--) timers[place] = timers[place - 1]!
    timers[place] = timer
    return timer
  }

  timersOf(actor: Actor) {
    return this.#timers.filter((timer) => timer.actor === actor && timer.action && timer.holds)
  }

  /** Resolves with whether `done` came true within `ms`. */
  runUntil(done: () => boolean, ms: number): Promise<boolean> {
    const deadline = this.now + ms
    // Work that goes round without ever waiting would otherwise never reach the deadline.
    const lastStep = this.steps + 1000 + ms * 10
    const { promise, resolve, reject } = Promise.withResolvers<boolean>()
    let over = false
    const step = () => {
      if (over) return
      try {
        over = done() || this.steps > lastStep || !this.#step(deadline)
        if (over) resolve(done())
      } catch (error) {
        over = true
        reject(error)
      }
    }
    const turn = () => {
      if (over) return
      for (let i = 0; i < STEPS_PER_TURN; i++) realSetImmediate(step)
      realSetImmediate(turn)
    }
    turn()
    return promise
  }

  #step(deadline: number): boolean {
    while ((this.#timers.at(-1)?.at ?? Infinity) <= deadline) {
      const timer = this.#timers.pop()!
      const { actor, action } = timer
      if (action === undefined || !actor.alive) continue
      this.now = Math.max(this.now, timer.at)
      if (actor.blockedUntil > this.now) {
        timer.at = actor.blockedUntil
        this.schedule(timer)
        continue
      }
      this.current = actor
      this.steps++
      action()
      return true
    }
    this.now = Math.max(this.now, deadline)
    return false
  }
}

/** Carries calls to an actor, each after a delay of its own, and in order. */
export class Wire {
  readonly #to: Actor
  readonly #delayMs: () => number
  readonly underWay: (() => void)[] = []

  constructor(to: Actor, delayMs: () => number) {
    this.#to = to
    this.#delayMs = delayMs
  }

  send(arrive: () => void) {
    this.underWay.push(arrive)
    this.#to.later(this.#delayMs(), () => this.underWay.shift()?.())
  }
}
