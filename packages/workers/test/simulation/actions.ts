import { INPUT } from './input.ts'
import type { Member } from './member.ts'
import type { Action } from './scenario.ts'
import type { World } from './world.ts'

const BLOCK_MS = 100

export function perform(world: World, action: Action) {
  world.history.note(`-- ${Object.values(action).join(' ')}`)
  if (action.do === 'mishap') world.mishaps.add(action.mishap)
  else if ('partition' in action) onPartition(world, { ...action, partition: action.partition % world.logs.length })
  else onMember(world.seated(action.seat), action)
}

function onPartition(world: World, action: Extract<Action, { partition: number }>) {
  const { group, history, scenario } = world
  const { partition } = action
  const place = { topic: INPUT, partition }
  const holder = group.holders.get(partition)?.member
  if (action.do === 'move') {
    world.seated(action.seat)
    group.move(partition, action.seat)
  } else if (action.do === 'seek') {
    const { start, end } = world.logs[partition]!
    const offset = start + (BigInt(action.to) % (end - start + 1n))
    holder?.tell((processor) => {
      history.sought(partition, offset)
      processor.seek(place, action.to === 0 ? 'earliest' : offset).catch((error) => {
        const wouldSkipOutputs = scenario.delivery === 'exactly-once' && error.code === 'HEDDLE_TRANSACTION_ABORTED'
        const excusable = error.code === 'HEDDLE_INVALID_STATE' || (wouldSkipOutputs && action.to !== 0)
        history.check(excusable, 'a seek fails only if its partition has gone, or it could skip lost outputs', error)
      })
    })
  } else if (action.do === 'pause') {
    // The gaps of a paused partition are not filled, so what no commit can record is repeated.
    if (scenario.delivery === 'exactly-once' || scenario.maxMetadataChars < 4096) history.forgive(partition)
    holder?.tell((processor) => {
      processor.pause([place])
      holder.paused.add(partition)
    })
  } else {
    holder?.tell((processor) => {
      holder.paused.delete(partition)
      processor.resume([place])
    })
  }
}

function onMember(member: Member, action: Exclude<Extract<Action, { seat: number }>, { do: 'move' }>) {
  const { world, threads } = member
  switch (action.do) {
    case 'revoke all':
      return member.tell(() => member.source.revoke(world.group.heldBy(member.source)))
    case 'evict':
      return member.tell(() => member.source.evict(action.toldAfterMs))
    case 'commit':
      return member.tell((processor) => processor.commitAsync())
    case 'cut off writes':
      member.cutOffUntil = Math.max(member.cutOffUntil, world.timeline.now + action.forMs)
      return
    case 'tune': {
      const { concurrency, maxRecords, maxRecordsPerSecond } = action
      return member.tune({ concurrency, maxRecordsPerSecond, batch: { maxRecords } })
    }
    case 'kill thread':
      // One that dies in the first set-up rightly fails the start.
      if (world.group.holders.values().some((source) => source.member === member))
        threads[action.thread % threads.length]?.die()
      return
    case 'block thread': {
      const actor = threads[action.thread % threads.length]?.actor
      if (actor) actor.blockedUntil = Math.max(actor.blockedUntil, world.timeline.now + BLOCK_MS)
      return
    }
    default:
      member[action.do]()
      world.seated(member.seat)
  }
}
