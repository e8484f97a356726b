import type { TestProject } from 'vitest/node'
import { archiveClasses } from './archive-classes.ts'
import { startKafka } from './cluster.ts'
import { DEFAULT_KAFKA_VERSION } from './java.ts'

declare module 'vitest' {
  interface ProvidedContext {
    kafkaBrokers: string[] | undefined
  }
}

/** One node serves every test file, unless HEDDLE_TEST_KAFKA names a cluster that is already running. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  // Not every JVM can write an archive, and the tests only take longer without one.
  await archiveClasses(DEFAULT_KAFKA_VERSION).catch((error) =>
    console.warn(`Kafka's classes are not archived: ${error}`),
  )
  const running = process.env.HEDDLE_TEST_KAFKA?.split(',')
  const kafka = running ? undefined : await startKafka()
  project.provide('kafkaBrokers', running ?? kafka?.brokers)
  return async () => kafka?.stop()
}
