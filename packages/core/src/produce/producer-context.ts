import type { Cluster } from '../cluster/cluster.ts'
import type { ClientConfig } from '../config/client-options.ts'
import type { OutputTopics } from './output-topics.ts'
import type { Retries } from './retries.ts'

/** What the parts of one producer share. */
export interface ProducerContext {
  readonly cluster: Cluster
  readonly config: ClientConfig
  readonly topics: OutputTopics
  readonly retries: Retries
  /** Told when a batch is given up on, before any that is behind it can be sent. */
  readonly onFailure: (error: unknown) => void
}
