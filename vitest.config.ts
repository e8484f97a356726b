import { configDefaults, defineConfig } from 'vitest/config'
import { SpreadingSequencer } from './packages/integration/src/sequencer.ts'

const withBroker = {
  testTimeout: 60_000,
  hookTimeout: 120_000,
  isolate: false,
  setupFiles: 'packages/integration/src/fresh-modules.ts',
}
const integration = ['packages/integration/test/**/*.test.ts']
const packaging = ['packages/integration/test/packaging/**/*.test.ts']
const except = (...patterns: string[]): string[] => [...configDefaults.exclude, ...patterns]

export default defineConfig({
  test: {
    // Most tests wait on a broker, so even a small machine has room for a few files at once.
    maxWorkers: 4,
    sequence: { sequencer: SpreadingSequencer },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['packages/*/test/**/*.test.ts'],
          exclude: except(...integration),
          testTimeout: 30_000,
        },
      },
      {
        test: {
          ...withBroker,
          name: 'embedded',
          include: integration,
          exclude: except('**/*.kafka.test.ts', ...packaging),
        },
      },
      {
        test: {
          ...withBroker,
          name: 'kafka',
          include: integration,
          exclude: except('**/*.embedded.test.ts', ...packaging),
          globalSetup: 'packages/integration/src/kafka/global-setup.ts',
        },
      },
      { test: { name: 'packaging', include: packaging, testTimeout: 240_000, hookTimeout: 240_000 } },
    ],
  },
})
