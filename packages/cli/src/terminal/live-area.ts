import { createLogUpdate } from 'log-update'

const FRAME_MS = 250

/** A few lines at the foot of a terminal that are redrawn in place, while other text scrolls by above them. */
export class LiveArea {
  // Hiding the cursor would install signal handlers that race with ours.
  readonly #update = createLogUpdate(process.stderr, { showCursor: true })
  readonly #restorers: (() => void)[] = []
  #timer: NodeJS.Timeout | undefined
  #frame: string | undefined
  #drawing = false

  /** Does nothing unless stderr is a terminal. */
  start(render: () => string): void {
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return
    this.#timer = setInterval(() => this.#draw(render()), FRAME_MS).unref()
    for (const stream of [process.stdout, process.stderr]) if (stream.isTTY) this.#makeRoomFor(stream)
  }

  /** Erases the area. */
  stop(): void {
    clearInterval(this.#timer)
    this.#draw(undefined)
    for (const restore of this.#restorers.splice(0)) restore()
  }

  #draw(frame: string | undefined): void {
    this.#drawing = true
    if (frame !== undefined) this.#update(frame)
    else if (this.#frame !== undefined) this.#update.clear()
    this.#frame = frame
    this.#drawing = false
  }

  /** Logs and a handler's `console.log` both end in `write`. The next redraw would otherwise erase their lines. */
  #makeRoomFor(stream: NodeJS.WriteStream): void {
    const write = stream.write
    stream.write = (...args: unknown[]): boolean => {
      if (!this.#drawing) this.#draw(undefined)
      return Reflect.apply(write, stream, args)
    }
    this.#restorers.push(() => {
      stream.write = write
    })
  }
}
