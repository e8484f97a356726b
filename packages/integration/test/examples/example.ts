import { join } from 'node:path'
import { expect, type TestContext } from 'vitest'
import { repositoryRoot } from '../../src/paths.ts'
import { type Child, rig, startNode, type TestRecord, until } from '../../src/rig.ts'

export const examplePath = (...parts: string[]): string => join(repositoryRoot, 'packages/examples/src', ...parts)

interface Run {
  topic: string
  groupId: string
  env?: NodeJS.ProcessEnv
  kafka?: Record<string, number>
}

/** Runs an example as its reader would: its own process, set up through the environment. */
export function startExample(test: TestContext, name: string, { topic, groupId, env, kafka }: Run): Child {
  const child = startNode(examplePath(name, 'main.ts'), [], {
    test,
    env: {
      KAFKA_BROKERS: rig.brokers.join(),
      KAFKA_GROUP: groupId,
      KAFKA_TOPIC: topic,
      KAFKA_PROPERTIES: JSON.stringify({ 'heartbeat.interval.ms': 200, ...kafka }),
      HEDDLE_LOG_LEVEL: 'info',
      ...env,
    },
  })
  test.onTestFailed(() => console.error(`The log of ${name}, process ${child.pid}:\n${child.stderr.slice(-3000)}`))
  return child
}

/** A topic, those that an example derives from its name, and a group. */
export async function createTopics(
  partitions: number,
  ...suffixes: string[]
): Promise<{ topic: string; groupId: string }> {
  const topic = rig.name('example')
  await Promise.all(['', ...suffixes].map((suffix) => rig.createTopic(partitions, {}, topic + suffix)))
  return { topic, groupId: rig.name('group') }
}

export async function expectCleanStop(...children: Child[]): Promise<void> {
  for (const exit of await Promise.all(children.map((child) => child.kill('SIGTERM')))) {
    expect(exit.code, exit.stderr).toBe(0)
  }
}

/** Waits until the group is stable with this many members, each of which owns a partition. */
export async function untilMembers(groupId: string, count: number): Promise<void> {
  await until(
    async () => {
      const group = (await rig.admin.describeGroups({ groups: [groupId] }).catch(() => undefined))?.get(groupId)
      const members = [...(group?.members.values() ?? [])]
      const sharing = members.length === count && members.every(({ assignments }) => assignments?.size)
      return sharing && /stable/i.test(group!.state)
    },
    { timeoutMs: 90_000, intervalMs: 100, what: `${count} members of ${groupId} to share its partitions` },
  )
}

export const range = (count: number, from = 0): number[] => Array.from({ length: count }, (_, i) => from + i)

/** Values as JSON, dealt to the partitions in turn. */
export function spread(values: unknown[], partitions: number): TestRecord[] {
  return values.map((value, i) => ({ partition: i % partitions, value: JSON.stringify(value) }))
}
