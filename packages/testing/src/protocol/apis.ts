import type { Api } from './api.ts'
import { clusterApis } from './cluster-apis.ts'
import type { Sparse } from './field.ts'
import { groupApis } from './group-apis.ts'
import { recordApis } from './record-apis.ts'

const described = { ...clusterApis, ...recordApis, ...groupApis }

export type ApiName = keyof typeof described

/** A request in any version: a field that its version lacks holds the default. */
export type RequestOf<Name extends ApiName> = ReturnType<(typeof described)[Name]['request']['absent']>
type FullReply<Name extends ApiName> = ReturnType<(typeof described)[Name]['reply']['absent']>
export type ReplyOf<Name extends ApiName> = Sparse<FullReply<Name>>

/** Every request that the embedded broker serves. */
export const apis: { [Name in ApiName]: Api<RequestOf<Name>, FullReply<Name>> } = described

export const apiNames = Object.keys(apis) as ApiName[]

/** Lowers the newest version on offer, to stand in for an older Kafka. */
export type MaxVersions = Partial<Record<ApiName, number>>

export function offeredVersions(name: ApiName, maxVersions: MaxVersions): { minVersion: number; maxVersion: number } {
  const [minVersion, last] = apis[name].versions
  return { minVersion, maxVersion: Math.min(last, maxVersions[name] ?? last) }
}
