import { z } from 'zod'
import { messageOf } from '../../errors.ts'
import { invalidOption } from '../parse-options.ts'

interface Grant {
  url: string
  clientId: string
  clientSecret: string
  scope: string | undefined
}

const requestTimeoutMs = 10_000
// A connection renews at 80% of its token's life, and must be given a newer token by then.
const reusedShareOfLifetime = 0.5

const tokenReply = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().catch(0) })

/** A token function for the OAuth 2 client credentials grant. All connections share one request and its token. */
export function clientCredentialsToken(grant: Grant): () => Promise<string> {
  const url = URL.parse(grant.url)
  if (url === null || !/^https?:$/.test(url.protocol) || url.password !== '') {
    throw invalidOption('sasl.oauthbearer.token.endpoint.url must be an http or https URL with no password in it.')
  }
  let token: Promise<string> | undefined
  let reuseUntil = 0
  return () => {
    if (token !== undefined && performance.now() < reuseUntil) return token
    reuseUntil = Number.POSITIVE_INFINITY
    token = requestToken(url, grant).then(
      (reply) => {
        reuseUntil = performance.now() + reply.expires_in * 1000 * reusedShareOfLifetime
        return reply.access_token
      },
      (error) => {
        reuseUntil = 0
        throw new Error(`No token from ${url.origin}${url.pathname}: ${messageOf(error.cause ?? error)}`)
      },
    )
    return token
  }
}

async function requestToken(url: URL, { clientId, clientSecret, scope }: Grant): Promise<z.output<typeof tokenReply>> {
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      accept: 'application/json',
      authorization: `Basic ${Buffer.from(`${clientId}:${clientSecret}`).toString('base64')}`,
    },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
    redirect: 'error',
    signal: AbortSignal.timeout(requestTimeoutMs),
  })
  // The body stays out of errors: it may hold a token, or repeat the secret.
  const reply = tokenReply.safeParse(await response.json().catch(() => undefined))
  if (!response.ok) throw new Error(`it answered with status ${response.status}`)
  if (!reply.success) throw new Error('its answer holds no access_token')
  return reply.data
}
