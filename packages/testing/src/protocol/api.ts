import { type Field, type Shape, struct, type ValueOf } from './field.ts'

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
