import { defineHandler, json, type SetupContext } from 'heddle/handler'
import type { RecordedConfig, Step } from './messages.ts'
import { Performer } from './perform.ts'

export default defineHandler(import.meta.url, {
  value: json<Step>(),
  setup: (context: SetupContext<RecordedConfig>) => new Performer(context),
  handleBatch: (records, { resources, signal, emit }) => resources.perform(records, signal, emit),
})
