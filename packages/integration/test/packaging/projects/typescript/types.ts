import { Consumer, string } from 'heddle'
import { startBroker } from 'heddle/testing'

export async function firstValue(): Promise<string | null> {
  const { brokers } = await startBroker()
  // @ts-expect-error: options are typed
  new Consumer({ brokers, groupId: 7 })
  const [record] = await new Consumer({ brokers, groupId: 'group', value: string() }).poll(100)
  return record.value
}
