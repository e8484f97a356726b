import { KafkaCode as KafkaError } from '@heddle/core/cluster/kafka-codes'

export { KafkaError }

export type KafkaErrorName = keyof typeof KafkaError

/** Why a request is turned down, in the fields that replies have for it. */
export interface Refusal {
  readonly errorCode: number
  readonly errorMessage?: string
}

export function refusal(name: KafkaErrorName, errorMessage?: string): Refusal {
  return { errorCode: KafkaError[name], errorMessage }
}
