const settle = () => new Promise((resolve) => setImmediate(resolve))

interface Event {
  at: number
  owner?: { frozenUntil: number; dead: boolean }
  action: () => void
}

/** Simulated time. Each event runs with all the promises that it sets off before the next one does. */
export class Timeline {
  now = 0
  readonly events = new Set<Event>()

  /** An owner's events wait while it is frozen, and vanish when it dies. */
  after(ms: number, action: () => void, owner?: Event['owner']) {
    const event = { at: this.now + Math.max(0, ms), action, owner }
    this.events.add(event)
    return () => void this.events.delete(event)
  }

  async run(ms: number, done = () => false) {
    const end = this.now + ms
    await settle()
    while (!done()) {
      let next: Event | undefined
      let at = Infinity
      for (const event of this.events) {
        const due = Math.max(event.at, event.owner?.frozenUntil ?? 0)
        if (due < at || (due === at && next && event.at < next.at)) [next, at] = [event, due]
      }
      if (!next || at > end) {
        this.now = end
        return
      }
      this.events.delete(next)
      this.now = at
      if (next.owner?.dead) continue
      next.action()
      await settle()
    }
  }
}
