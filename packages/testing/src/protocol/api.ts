import { type Field, int32, type Shape, struct, type ValueOf } from './field.ts'

/** Authorized operations, with the value that Kafka gives when the client did not ask for them. */
export const operationsNotAsked: Field<number> = int32.or(-(2 ** 31))

export interface Api<Request, Reply> {
  readonly key: number
  readonly versions: readonly [first: number, last: number]
  /** The first flexible version. */
  readonly flexible: number
  readonly request: Field<Request>
  readonly reply: Field<Reply>
}

export function api<Request extends Shape, Reply extends Shape>(
  description: Omit<Api<never, never>, 'request' | 'reply'> & { request: Request; reply: Reply },
): Api<ValueOf<Request>, ValueOf<Reply>> {
  return { ...description, request: struct(description.request), reply: struct(description.reply) }
}
