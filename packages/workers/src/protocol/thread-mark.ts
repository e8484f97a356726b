// Registered, because a bundled application brings its own copy of the package into the thread.
const mark = Symbol.for('heddle.thread')

export function markHeddleThread(): void {
  Object.defineProperty(globalThis, mark, { value: true })
}

export function isHeddleThread(): boolean {
  return mark in globalThis
}
