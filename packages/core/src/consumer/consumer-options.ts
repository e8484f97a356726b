import { z } from 'zod'
import { type ClientOptions, clientOptionsShape } from '../config/client-options.ts'
import { type Deserializer, isDeserializer } from '../records/deserializers.ts'
import type { ConsumerInterceptor } from './interceptors.ts'

const deserializer = z.custom<Deserializer<unknown>>(
  isDeserializer,
  'expected a deserializer, such as json() or string()',
)

const interceptor = z.custom<ConsumerInterceptor<unknown, unknown>>((value) => {
  const methods = ['onConsume', 'onCommit', 'close'] as const
  return methods.some((method) => typeof (value as ConsumerInterceptor | null)?.[method] === 'function')
}, 'expected an object with onConsume, onCommit or close')

export const consumerOptions = z.strictObject({
  ...clientOptionsShape,
  key: deserializer.optional().describe('Deserializes keys. The default is `bytes()`.'),
  value: deserializer.optional().describe('Deserializes values. The default is `bytes()`.'),
  interceptors: z.array(interceptor).readonly().default([]).describe('See each poll and each commit, in this order.'),
})

export interface ConsumerOptions<Key = Buffer | null, Value = Buffer | null> extends ClientOptions {
  key?: Deserializer<Key>
  value?: Deserializer<Value>
  interceptors?: readonly ConsumerInterceptor<NoInfer<Key>, NoInfer<Value>>[]
}
