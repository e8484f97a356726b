import { once } from 'node:events'
import { stat } from 'node:fs/promises'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { systemClock } from '@heddle/core/group/clock'
import { expect, onTestFinished, test, vi } from 'vitest'
import { rig } from '../../src/rig.ts'
import { block } from '../../src/stalls.ts'
import { openConsumer } from './consumers.ts'

test("after blocking work, a poll returns only once the group's timers have had their turn", async () => {
  const consumer = openConsumer()
  await consumer.assign([{ topic: await rig.createTopic(1), partition: 0 }])
  // Work that follows I/O runs at a point of the event loop from which an immediate comes before any timer.
  await stat('.')
  const heartbeat = vi.fn()
  systemClock.after(1, heartbeat)
  block(60)
  await consumer.poll(0)
  expect(heartbeat).toHaveBeenCalled()
})

test("a reply that came during blocking work is read before the group's deadline for it", async () => {
  const { port1, port2 } = new MessageChannel()
  onTestFinished(() => port1.close())
  const reply = once(port1, 'message').then(() => 'reply')
  await nextTurn()
  const deadline = new Promise((resolve) => systemClock.after(1, () => resolve('deadline')))
  port2.postMessage('')
  block(5)
  expect(await Promise.race([reply, deadline])).toBe('reply')
})
