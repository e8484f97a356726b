export type { BrokerOptions } from './broker/broker-options.ts'
export {
  type EmbeddedBroker,
  type PartitionState,
  type ReadOptions,
  startBroker,
} from './broker/embedded-broker.ts'
export type { WaitOptions } from './broker/wait-for.ts'
export { type Clock, ManualClock } from './coordinator/clock.ts'
export type { GroupDescription } from './coordinator/group-coordinator.ts'
export type { Exchange, Fault, Match, RequestFilter, Stage } from './faults/fault.ts'
export type { Faults } from './faults/faults.ts'
export { type CheckName, checkHistory, type HistoryReport, type Violation } from './history/check-history.ts'
export type { Guarantees } from './history/checks/check.ts'
export type { HistoryEvent } from './history/events.ts'
export { HistoryWriter, type HistoryWriterOptions, type LoggedRecord } from './history/history-writer.ts'
export { readHistory } from './history/read-history.ts'
export type { ProduceOptions, TestRecord } from './log/encode-batches.ts'
export type { TopicOptions } from './log/topics.ts'
export type { ApiName, ReplyOf, RequestOf } from './protocol/apis.ts'
export type { KafkaErrorName } from './protocol/kafka-errors.ts'
export { type HandlerInput, type HandlerRun, type RunHandlerOptions, runHandler } from './run-handler.ts'
