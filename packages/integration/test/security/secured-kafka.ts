import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ClusterClient } from '../../src/cluster-client.ts'
import { startKafka } from '../../src/kafka/cluster.ts'
import { makeCertificates } from './certificates.ts'

export const PASSWORD = 'hunter2 a+b/c'
/** How long a session lasts on the RENEWING listener. */
export const RENEWAL_MS = 4000
/** The same for UNHURRIED. The client renews after four fifths of it, and the rest outlasts a stall of a busy machine. */
export const UNHURRIED_RENEWAL_MS = 16_000

const security = 'org.apache.kafka.common.security'
export const plainLogin = `${security}.plain.PlainLoginModule required`
export const scramLogin = `${security}.scram.ScramLoginModule required`
export const oauthLogin = `${security}.oauthbearer.OAuthBearerLoginModule required`

/** A token for Kafka's own validator of unsigned tokens. */
export function unsignedToken({ scope = 'orders', lifeSeconds = 600 } = {}): string {
  const now = Math.floor(Date.now() / 1000)
  const parts = [{ alg: 'none' }, { sub: 'alice', scope, iat: now - 1000, exp: now + lifeSeconds }]
  return `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`
}

function saslListener(name: string, mechanisms: string[]) {
  const logins = {
    PLAIN: `${plainLogin} user_alice="${PASSWORD}";`,
    'SCRAM-SHA-256': `${scramLogin};`,
    'SCRAM-SHA-512': `${scramLogin};`,
    OAUTHBEARER: `${oauthLogin} unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="orders";`,
  }
  return Object.fromEntries([
    [`listener.name.${name}.sasl.enabled.mechanisms`, mechanisms.join()],
    ...mechanisms.map((each) => [`listener.name.${name}.${each.toLowerCase()}.sasl.jaas.config`, logins[each]]),
  ])
}

function renewingListener(name: string, sessionMs: number) {
  return {
    ...saslListener(name, ['SCRAM-SHA-256', 'OAUTHBEARER']),
    [`listener.name.${name}.oauthbearer.connections.max.reauth.ms`]: sessionMs,
    [`listener.name.${name}.scram-sha-256.connections.max.reauth.ms`]: sessionMs,
  }
}

/** One Apache Kafka broker with a listener for each kind of security, and a client on its plain one. */
export async function startSecuredKafka() {
  const folder = await mkdtemp(join(tmpdir(), 'heddle-security-'))
  await makeCertificates(folder)
  const kafka = await startKafka({
    listeners: {
      TLS: { protocol: 'SSL', advertisedHost: 'localhost' },
      MUTUAL: { protocol: 'SSL', advertisedHost: 'localhost' },
      SASL: { protocol: 'SASL_SSL', advertisedHost: 'localhost' },
      RENEWING: { protocol: 'SASL_PLAINTEXT' },
      UNHURRIED: { protocol: 'SASL_PLAINTEXT' },
    },
    formatArgs: [256, 512].flatMap((bits) => ['--add-scram', `SCRAM-SHA-${bits}=[name=alice,password="${PASSWORD}"]`]),
    properties: {
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': join(folder, 'broker.pem'),
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': join(folder, 'ca.crt'),
      'listener.name.mutual.ssl.client.auth': 'required',
      ...saslListener('sasl', ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER']),
      ...renewingListener('renewing', RENEWAL_MS),
      ...renewingListener('unhurried', UNHURRIED_RENEWAL_MS),
    },
  })
  const client = new ClusterClient(kafka.brokers)
  return {
    client,
    listener: kafka.listener,
    path: (name: string) => join(folder, name),
    async stop() {
      await client.close()
      await kafka.stop()
      await rm(folder, { recursive: true })
    },
  }
}
