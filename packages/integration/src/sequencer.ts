import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** Files that run many processes for half a minute or more. The hungriest take turns with those that mostly wait. */
const HEAVY = [
  'guarantees/hand-overs',
  'produce/three-brokers',
  'chaos/short-run',
  'packaging/install',
  'examples/postgres',
  'guarantees/delivery',
  'fetch/three-brokers',
  'examples/exactly-once',
  'guarantees/crashes',
  'rig/launcher',
]
const LIGHT_FILES_BETWEEN = 8

/**
 * Spreads the heavy files over the run. Together they would slow each other while their load goes on, and at the end they
 * would leave a core idle. The others stay in their projects' order, since a process is reused only within a project.
 */
export class SpreadingSequencer extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const nameOf = ({ project, moduleId }: TestSpecification): string => `${project.name} ${moduleId}`
    const heavy = HEAVY.flatMap((name) => files.filter(({ moduleId }) => moduleId.includes(`/${name}.`)))
    const order = files.filter((file) => !heavy.includes(file)).sort((a, b) => nameOf(a).localeCompare(nameOf(b)))
    for (const [index, file] of heavy.entries()) order.splice(index * (LIGHT_FILES_BETWEEN + 1), 0, file)
    return order
  }
}
