import { join } from 'node:path'
import { runJava } from '../kafka/java.ts'

export interface Output {
  readonly topic: string
  readonly partition: number
  /** The input that it came from. */
  readonly origin: { readonly partition: number; readonly offset: bigint }
}

/** What Kafka's own client sees in output and dead-letter topics with `read_committed`, in each partition's order. */
export async function readOutputs(brokers: readonly string[], topics: readonly string[]): Promise<Output[]> {
  const text = await runJava(join(import.meta.dirname, 'ReadCommitted.java'), [brokers.join(), ...topics])
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => {
      const [topic, partition, from, offset] = line.split(' ') as [string, string, string, string]
      return { topic, partition: Number(partition), origin: { partition: Number(from), offset: BigInt(offset) } }
    })
}
