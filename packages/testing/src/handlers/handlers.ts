import type { ApiName } from '../protocol/apis.ts'
import type { Handlers } from './call.ts'
import { fetch } from './fetch.ts'
import { groupHandlers } from './groups.ts'
import { logOffsetHandlers } from './log-offsets.ts'
import { metadataHandlers } from './metadata.ts'
import { produceHandlers } from './produce.ts'
import { topicAdminHandlers } from './topic-admin.ts'

export const handlers: Handlers<ApiName> = {
  ...metadataHandlers,
  ...topicAdminHandlers,
  ...produceHandlers,
  ...logOffsetHandlers,
  ...groupHandlers,
  Fetch: fetch,
}
