import { expect, onTestFinished, test, vi } from 'vitest'
import { ClusterView } from '../../src/cluster/cluster-view.ts'

const place = { topic: 'orders', partition: 0 }

function reply(topicId: string, leaderId: number, leaderEpoch: number, errorCode = 0) {
  const partitions = [
    { errorCode: 0, partitionIndex: 0, leaderId, leaderEpoch, replicaNodes: [], isrNodes: [], offlineReplicas: [] },
  ]
  const topics = [{ errorCode, name: 'orders', topicId, isInternal: false, partitions, topicAuthorizedOperations: 0 }]
  return { throttleTimeMs: 0, brokers: [], clusterId: 'c', controllerId: 1, topics }
}

test('an older leader epoch is ignored, even after a lagging broker called the topic missing', () => {
  const view = new ClusterView()
  expect(view.merge(reply('a', 2, 5), false)).toBe(false)
  view.merge(reply('', -1, -1, 3), false)
  expect(view.topic('orders')).toBeUndefined()
  expect(view.merge(reply('a', 1, 4), false)).toBe(true)
  expect(view.partition(place)).toMatchObject({ leader: 2, leaderEpoch: 5 })
})

test('a topic made again starts its epochs anew, and the old one cannot come back', () => {
  const view = new ClusterView()
  view.merge(reply('a', 2, 5), false)
  view.merge(reply('b', 1, 0), false)
  expect(view.merge(reply('a', 2, 6), false)).toBe(true)
  expect(view.topic('orders')).toMatchObject({ id: 'b', partitions: [{ leader: 1, leaderEpoch: 0 }] })
})

test('a live topic that a lagging broker displaced with its predecessor is believed again after 30 s', () => {
  vi.useFakeTimers({ toFake: ['performance'] })
  onTestFinished(() => void vi.useRealTimers())
  const view = new ClusterView()
  view.merge(reply('b', 1, 0), false)
  view.merge(reply('a', 2, 5), false)
  vi.advanceTimersByTime(29_000)
  expect(view.merge(reply('b', 1, 0), false)).toBe(true)
  vi.advanceTimersByTime(1000)
  expect(view.merge(reply('b', 1, 0), false)).toBe(false)
  expect(view.topic('orders')?.id).toBe('b')
})

test('a topic that has been missing from the list of all topics for 30 s is forgotten', () => {
  vi.useFakeTimers({ toFake: ['performance'] })
  onTestFinished(() => void vi.useRealTimers())
  const view = new ClusterView()
  const none = { ...reply('a', 2, 5), topics: [] }
  view.merge(reply('a', 2, 5), true)
  view.merge(none, true)
  vi.advanceTimersByTime(29_000)
  view.merge(none, true)
  expect(view.merge(reply('a', 1, 4), true)).toBe(true)

  view.merge(none, true)
  vi.advanceTimersByTime(29_000)
  view.merge(none, true)
  expect(view.topicError('orders')).toBe(3)
  vi.advanceTimersByTime(1000)
  view.merge(none, true)
  expect(view.topicError('orders')).toBeUndefined()
  expect(view.topics()).toEqual([])
})
