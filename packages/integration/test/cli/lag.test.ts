import { Consumer } from 'heddle'
import { describe, expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { hasConsumerProtocol } from '../group/members.ts'
import { heddleHere } from './heddle-here.ts'

const lag = (groupId, ...flags) => heddleHere('lag', '--brokers', rig.brokers.join(), '--group', groupId, ...flags)

describe('lag', () => {
  test.for(hasConsumerProtocol ? ['classic', 'consumer'] : ['classic'])(
    'shows a %s group’s members and lag',
    async (protocol, context) => {
      const topic = await rig.createTopic(2)
      await rig.produce(
        topic,
        [0, 0, 0, 0, 0, 1, 1].map((partition) => ({ partition, value: 'x' })),
      )
      const groupId = rig.name('group')
      const kafka = { 'group.protocol': protocol, 'client.id': 'till\u001b[2J', 'enable.auto.commit': false }
      const consumer = new Consumer({ brokers: rig.brokers, groupId, kafka })
      context.onTestFinished(() => consumer.close())
      await consumer.subscribe([topic])
      await until(async () => (await consumer.poll(200)).length > 0)
      await consumer.commitSync([{ topic, partition: 0, offset: 2n }])

      const report = JSON.parse(await lag(groupId, '--json'))
      const { memberId } = report.members[0]
      expect(report).toMatchObject({ state: 'Stable', protocol, lag: 5, members: [{ clientId: kafka['client.id'] }] })
      expect(report.partitions).toEqual([
        { topic, partition: 0, committed: '2', end: '5', lag: 3, memberId },
        { topic, partition: 1, committed: null, end: '2', lag: 2, memberId },
      ])

      const text = await lag(groupId)
      expect(text).toContain('1 member, lag 5')
      expect(text).toMatch(new RegExp(`${topic} +0 +2 +5 +3 `))
      expect(text).not.toContain('\u001b[2J')

      await consumer.close()
      expect(JSON.parse(await lag(groupId, '--json'))).toMatchObject({
        state: 'Empty',
        members: [],
        lag: 5,
      })
    },
  )

  test('a group that does not exist is an error, not a lag of 0', async () => {
    await expect(lag('no-such-group')).rejects.toMatchObject({ code: 'HEDDLE_UNKNOWN_GROUP' })
  })
})
