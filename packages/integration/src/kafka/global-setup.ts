import type { TestProject } from 'vitest/node'
import { startKafka } from './cluster.ts'

declare module 'vitest' {
  interface ProvidedContext {
    kafkaBrokers: string[] | undefined
  }
}

/** One node serves every test file, unless HEDDLE_TEST_KAFKA names a cluster that is already running. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const running = process.env.HEDDLE_TEST_KAFKA?.split(',')
  const kafka = running ? undefined : await startKafka()
  project.provide('kafkaBrokers', running ?? kafka?.brokers)
  return async () => kafka?.stop()
}
