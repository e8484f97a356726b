import { afterAll, vi } from 'vitest'

// Test files share a process, to load Node and the dependencies once. Each still gets the rig and Heddle anew.
vi.resetModules()
// Or a handler file that is loaded again would number its handlers on from where it stopped.
Reflect.deleteProperty(globalThis, Symbol.for('heddle.handlers'))

afterAll(() => void vi.unstubAllEnvs())
