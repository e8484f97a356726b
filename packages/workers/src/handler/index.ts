export { bytes, type DeserializeContext, type Deserializer, json, string } from '@heddle/core/records/deserializers'
export type { KafkaRecord, RawRecord } from '@heddle/core/records/record'
export { DeserializationError } from '@heddle/core/records/record-decoder'
export type { Header, RecordHeaders } from '@heddle/core/records/record-headers'
export type { OutputRecord } from '@heddle/core/records/write/output-record'
export { type SchemaRegistryOptions, schemaRegistry } from '@heddle/core/registry/schema-registry'
export { defineHandler } from './define-handler.ts'
export type {
  BatchContext,
  ErrorChoice,
  Handler,
  HandlerContext,
  HandlerLogger,
  SetupContext,
  ThreadContext,
} from './handler.ts'
export { NonRetryableError, RetryAfterError } from './handler-errors.ts'
