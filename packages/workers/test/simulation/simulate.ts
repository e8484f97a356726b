import './fakes/install.ts'
import { perform } from './actions.ts'
import { findMembersBy } from './fakes/stage.ts'
import { Member } from './member.ts'
import type { Scenario } from './scenario.ts'
import { useVirtualTime } from './time/virtual-time.ts'
import { World } from './world.ts'

/** In virtual time. The slowest healthy runs wait out a few dozen timeouts. */
const PATIENCE_MS = 40_000
const LOOK_MS = 50

/** Plays the scenario, lets the group catch up, and stops it. Throws, with the last events, if a promise was broken. */
export async function simulate(scenario: Scenario): Promise<World> {
  const world = new World(scenario)
  const { timeline, history } = world
  const uncaught = (error: unknown) =>
    history.check(false, 'nothing is thrown or rejected unseen', (error as Error)?.stack)
  findMembersBy(() => world.members.find(({ main }) => main === timeline.current)!)
  const useRealTime = useVirtualTime(timeline)
  process.on('unhandledRejection', uncaught)
  try {
    await play(world)
    await (scenario.untilEnd ? runUntilEnd(world) : catchUp(world))
    await stopAll(world)
    checkLosses(world)
    history.checkLaneEnds()
  } catch (error) {
    uncaught(error)
  } finally {
    process.off('unhandledRejection', uncaught)
    useRealTime()
  }
  if (history.broken === undefined) return world
  throw new Error([history.broken, ...history.notes.slice(-60)].join('\n'))
}

function wait({ timeline, history }: World, ms: number, done = () => false) {
  return timeline.runUntil(() => history.broken !== undefined || done(), ms)
}

async function play(world: World) {
  world.seated(0)
  await wait(world, PATIENCE_MS, () => world.group.holders.size > 0)
  for (const [afterMs, action] of world.scenario.actions) {
    await wait(world, afterMs)
    perform(world, action)
  }
}

async function catchUp(world: World) {
  const paused = (partition: number) => world.group.holders.get(partition)?.member.paused.has(partition) === true
  const partitions = [...world.logs.keys()]
  if (world.members.some((member) => member.paused.size > 0)) {
    const others = () => partitions.every((partition) => paused(partition) || isDone(world, partition))
    await expectSoon(world, others, 'the group catches up with all that is not paused')
  }
  for (const member of world.running) {
    member.tell((processor) => {
      member.paused.clear()
      processor.resume()
    })
  }
  await expectSoon(world, () => partitions.every((partition) => isDone(world, partition)), 'the group catches up')
}

/** Read and committed to its end, with nothing left in the budget. */
function isDone({ group, logs }: World, partition: number) {
  const { end } = logs[partition]!
  const owned = group.holders.get(partition)?.owned.get(partition)
  return owned?.position === end && owned.bufferedBytes === 0 && group.offsets.get(partition)?.offset === end
}

async function expectSoon(world: World, condition: () => boolean, promise: string) {
  const { history, scenario } = world
  const giveUpAt = world.elapsedMs + PATIENCE_MS
  do {
    // These two policies leave the tail of a log, which may hold only markers, to the user.
    if (scenario.commit === 'manually' || scenario.commit === 'each chunk, sync') {
      for (const member of world.running) member.tell((processor) => processor.commitAsync())
    }
    await wait(world, LOOK_MS)
  } while (history.broken === undefined && !condition() && world.elapsedMs < giveUpAt)
  if (!condition()) history.check(false, promise, world.running.map(describe))
}

async function runUntilEnd(world: World) {
  const { history, group, logs } = world
  await stopAll(world)
  const last = new Member(world, 0, true)
  world.members.push(last)
  history.check(await wait(world, PATIENCE_MS, () => last.state === 'ended'), 'untilEnd ends', describe(last))
  history.check(
    logs.every(({ end }, partition) => group.offsets.get(partition)?.offset === end),
    'untilEnd commits all',
  )
}

async function stopAll(world: World) {
  const { history, members, timeline } = world
  for (const member of world.running) member.stop()
  const stopped = await wait(world, PATIENCE_MS, () => members.every((member) => member.state === 'ended'))
  history.check(stopped, 'a stop ends')
  // On the main thread nothing can end a handler, and its timers and chunk stay for as long as it runs.
  await wait(world, PATIENCE_MS, () => !members.some(({ main }) => main.alive && history.isInHandler(main)))
  // What was on its way when the processor stopped may still arrive.
  await wait(world, 25)
  for (const { main, source, threads, name } of members.filter((member) => member.main.alive)) {
    history.check(!threads.some(({ actor }) => actor.alive), 'no thread outlives a stop', name)
    history.check(timeline.timersOf(main).length === 0, 'no timer outlives a stop', timeline.timersOf(main)[0]?.action)
    history.check(source.chunksInUse.size === 0 && source.budget.total === 0, 'all memory is given back', name)
  }
}

function checkLosses({ history, scenario, members, logs }: World) {
  const atMostOnce = scenario.delivery === 'at-most-once'
  const missing = [...history.stories.values()].filter(
    (story) => !history.isFinished(story) && !(atMostOnce && story.runs.length > 0),
  )
  for (const story of missing)
    history.check(atMostOnce && history.disturbed(story), 'nothing is lost', story.record.name)
  const reported = members.reduce((sum, { processor }) => sum + (processor?.status().totals.lost ?? 0), 0)
  const unseen = scenario.actions.filter(([, action]) => action.do === 'crash' || action.do === 'evict').length
  const allowed = reported + unseen * logs.length * scenario.atMostOnceWindow
  history.check(missing.length <= allowed, 'losses are reported, or within the window', missing[0]?.record.name)
}

function describe({ name, processor }: Member) {
  const partitions = processor?.status().partitions ?? []
  return partitions.map(
    (each) =>
      `\n${name}, partition ${each.partition}: lag ${each.lag}, ${each.bufferedBytes} bytes, waiting for ${each.waitingFor}`,
  )
}
