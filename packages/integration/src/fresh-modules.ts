import { afterAll, vi } from 'vitest'

// Test files share a process, to load Node and the dependencies once. Each still gets the rig and Heddle anew.
vi.resetModules()

afterAll(() => void vi.unstubAllEnvs())
