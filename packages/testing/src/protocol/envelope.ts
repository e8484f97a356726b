import {
  type ApiName,
  apiNames,
  apis,
  type MaxVersions,
  offeredVersions,
  type ReplyOf,
  type RequestOf,
} from './apis.ts'
import { int16, int32, string } from './field.ts'
import { malformed, WireReader, WireWriter } from './wire.ts'

const namesByKey = new Map(apiNames.map((name) => [apis[name].key, name]))

export interface Envelope<Name extends ApiName = ApiName> {
  readonly api: Name
  readonly version: number
  readonly correlationId: number
  readonly clientId: string
  readonly request: RequestOf<Name>
  /** An ApiVersions request from a newer client, which is told in version 0 what it may send instead. */
  readonly tooNew: boolean
}

/** Throws HEDDLE_MALFORMED_REQUEST, to which the answer, as in Kafka, is to close the connection. */
export function decodeRequest(frame: Buffer, maxVersions: MaxVersions = {}): Envelope {
  const reader = new WireReader(frame)
  const key = int16.read(reader)
  const version = int16.read(reader)
  const header = { correlationId: int32.read(reader), clientId: string.read(reader) }
  const api = namesByKey.get(key)
  if (!api) throw malformed(`it does not serve API key ${key}`)

  const { minVersion, maxVersion } = offeredVersions(api, maxVersions)
  if (version < minVersion || version > maxVersion) {
    if (api !== 'ApiVersions') throw malformed(`it does not serve version ${version} of ${api}`)
    return { ...header, api, version: 0, request: apis[api].request.absent(), tooNew: true }
  }
  reader.version = version
  reader.flexible = version >= apis[api].flexible
  reader.skipTags()
  return { ...header, api, version, request: apis[api].request.read(reader), tooNew: false }
}

export function encodeReply<Name extends ApiName>(
  { api, version, correlationId }: Envelope<Name>,
  reply: ReplyOf<Name>,
): Uint8Array[] {
  const writer = new WireWriter()
  writer.version = version
  writer.flexible = version >= apis[api].flexible
  int32.write(writer, correlationId)
  // A client reads this header before it knows which versions the broker has.
  if (api !== 'ApiVersions') writer.noTags()
  apis[api].reply.write(writer, reply)
  return writer.frame()
}
