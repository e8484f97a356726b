export { BatchAccumulator } from './batch-accumulator.ts'
export { type BatchStamp, type OutputBatch, stampBatch } from './batch-writer.ts'
export { type EncodedOutput, OutputEncoder } from './output-encoder.ts'
export type { OutputHeaderValue, OutputRecord, SampleRecord } from './output-record.ts'
