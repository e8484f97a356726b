import { expect, test } from 'vitest'
import { until } from '../../src/rig.ts'
import { hasConsumerProtocol } from '../group/members.ts'
import { scene } from './scene.ts'

test.runIf(hasConsumerProtocol)(
  'a member that waits for its instance id says so, and stops without a leave',
  async (t) => {
    const s = await scene(t)
    const options = { threads: 0, kafka: { 'group.protocol': 'consumer', 'group.instance.id': 'twin' } }
    await s.start(options)
    const newer = s.create(options)
    const started = newer.start()
    await until(() => newer.status().waitingFor?.includes('group.instance.id'))
    expect(newer.status().group.state).toBe('connecting')
    await Promise.all([newer.stop(), started])
    expect(s.logs.filter(({ message }) => message.startsWith('Could not leave'))).toEqual([])
  },
)
