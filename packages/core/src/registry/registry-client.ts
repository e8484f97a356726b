import type { IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import type { SecureContextOptions } from 'node:tls'
import { type ErrorCode, HeddleError, messageOf } from '../errors.ts'
import { abortable, withDeadline } from '../waits.ts'

export interface RegistryConnection {
  /** With its path, if it has one. */
  url: string | URL
  /** Basic or bearer authentication. A token function is called for each request. */
  auth?: { username: string; password: string } | { token: string | (() => string | Promise<string>) } | undefined
  /** Sent with each request. */
  headers?: Record<string, string> | undefined
  /** A private CA or a client certificate. */
  tls?: SecureContextOptions | undefined
  /** The deadline of each request. 10,000 by default. */
  timeoutMs?: number | undefined
}

export interface RegisteredSchema {
  readonly type: string
  readonly text: string
  /** All that it needs, directly or not, each after those that it needs itself. */
  readonly references: readonly { readonly name: string; readonly text: string }[]
}

interface SchemaReply {
  schema: string
  schemaType?: string | null
  references?: { name: string; subject: string; version: number }[] | null
}

/** The registry's own codes for a subject, a version and a schema that it does not have. */
const NOT_FOUND_CODES = [40401, 40402, 40403]

/** A failure that says nothing about the record, which must therefore be tried again and never dead-lettered. */
export function transientError(code: ErrorCode, message: string, options?: ErrorOptions): HeddleError {
  return Object.assign(new HeddleError(code, message, options), { transient: true })
}

/** Reads schemas through Confluent's REST API. */
export class RegistryClient {
  readonly #connection: RegistryConnection
  readonly #url: URL

  constructor(connection: RegistryConnection) {
    const url = URL.parse(String(connection.url))
    // Confluent's clients take a list, which would pass here as one odd host.
    if (url === null || !/^https?:$/.test(url.protocol) || url.host.includes(',')) {
      throw new HeddleError('HEDDLE_INVALID_OPTION', 'schemaRegistry needs one url, starting with http:// or https://.')
    }
    if (!url.pathname.endsWith('/')) url.pathname += '/'
    this.#connection = connection
    this.#url = url
  }

  async schema(id: number): Promise<RegisteredSchema> {
    const root = await this.#get(`schemas/ids/${id}`, `schema ${id}`)
    const references: { name: string; text: string }[] = []
    const seen = new Set<string>()
    const collect = async (reply: SchemaReply): Promise<void> => {
      for (const { name, subject, version } of reply.references ?? []) {
        if (seen.has(name)) continue
        seen.add(name)
        const path = `subjects/${encodeURIComponent(subject)}/versions/${version}?deleted=true`
        const referenced = await this.#get(path, `version ${version} of subject ${subject}`)
        await collect(referenced)
        references.push({ name, text: referenced.schema })
      }
    }
    await collect(root)
    return { type: root.schemaType ?? 'AVRO', text: root.schema, references }
  }

  async #get(path: string, wanted: string): Promise<SchemaReply> {
    const registry = `the schema registry at ${this.#url.origin}`
    const unavailable = (why: string): HeddleError =>
      transientError('HEDDLE_REGISTRY_UNAVAILABLE', `Cannot get ${wanted} from ${registry}: ${why}.`)
    const { timeoutMs = 10_000 } = this.#connection
    const expired = (): Error => new Error(`no answer in ${timeoutMs} ms`)
    // `abortable` also bounds a token function that never returns.
    const reply = withDeadline(timeoutMs, expired, [], (deadline) => abortable(this.#request(path, deadline), deadline))
    const { status, body } = await reply.catch((error: unknown) => {
      // A host with several addresses fails with an AggregateError, which has a code and no message.
      throw unavailable(messageOf(error) || `${Object(error).code}`)
    })
    if (status === 200 && typeof body?.schema === 'string') return body as SchemaReply
    // Any other 404 comes from a wrong url or a proxy, and must not send a whole topic to its dead letters.
    if (status === 404 && NOT_FOUND_CODES.includes(body?.error_code as number)) {
      throw new HeddleError('HEDDLE_SCHEMA_NOT_FOUND', `There is no ${wanted} in ${registry}.`)
    }
    const hint = status === 401 || status === 403 ? '; check auth' : status < 500 && status !== 429 ? '; check url' : ''
    throw unavailable(`it answered HTTP ${status} with no schema${hint}`)
  }

  async #request(
    path: string,
    signal: AbortSignal,
  ): Promise<{ status: number; body?: Partial<SchemaReply> & { error_code?: unknown } }> {
    const { auth, tls } = this.#connection
    const headers: Record<string, string> = {
      accept: 'application/vnd.schemaregistry.v1+json, application/json',
      ...this.#connection.headers,
    }
    if (auth !== undefined) headers.authorization = await authorization(auth)
    const url = new URL(path, this.#url)
    // An `import` of node:http also loads Node's fetch client, in every thread.
    const { get } = url.protocol === 'https:' ? process.getBuiltinModule('https') : process.getBuiltinModule('http')
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      get(url, { ...tls, headers, signal }, resolve).on('error', reject)
    })
    const status = response.statusCode!
    const body = await text(response)
    try {
      return { status, body: JSON.parse(body) }
    } catch {
      return { status }
    }
  }
}

async function authorization(auth: NonNullable<RegistryConnection['auth']>): Promise<string> {
  if ('token' in auth) return `Bearer ${typeof auth.token === 'function' ? await auth.token() : auth.token}`
  return `Basic ${Buffer.from(`${auth.username}:${auth.password}`).toString('base64')}`
}
