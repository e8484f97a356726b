import { invalidOption, parseOptions } from '../parse-options.ts'
import { clientCredentialsToken } from './client-credentials.ts'
import { type JaasEntry, parseJaas } from './jaas.ts'
import { type SaslOptions, saslOption } from './sasl.ts'
import type { SecurityProperties } from './security-properties.ts'

const loginModules = {
  PLAIN: 'PlainLoginModule',
  'SCRAM-SHA-256': 'ScramLoginModule',
  'SCRAM-SHA-512': 'ScramLoginModule',
  OAUTHBEARER: 'OAuthBearerLoginModule',
}

const standardLoginHandler =
  /^org\.apache\.kafka\.common\.security\.oauthbearer\.(secured\.)?OAuthBearerLoginCallbackHandler$/

/** The credentials, from the `sasl` option or else from the `sasl.*` properties of Java or librdkafka. */
export function saslFromProperties(properties: SecurityProperties, option: SaslOptions | undefined): SaslOptions {
  const mechanism = properties['sasl.mechanism']
  const names = Object.keys(properties).filter((name) => name.startsWith('sasl.') && name !== 'sasl.mechanism')
  if (option !== undefined) {
    const rival = mechanism !== undefined && mechanism !== option.mechanism ? 'sasl.mechanism' : names[0]
    if (rival) throw invalidOption(`The option \`sasl\` and the property ${rival} are both set. Set only one of them.`)
    return option
  }
  if (mechanism === undefined) {
    throw invalidOption(
      `SASL needs sasl.mechanism: one of ${Object.keys(loginModules).join(', ')}. Kerberos, which is Kafka's default, is not supported.`,
    )
  }

  const jaas = properties['sasl.jaas.config'] === undefined ? undefined : parseJaas(properties['sasl.jaas.config'])
  if (jaas !== undefined && jaas.module !== loginModules[mechanism]) {
    throw invalidOption(
      `sasl.jaas.config names ${jaas.module}, but Heddle runs ${mechanism} only as ${loginModules[mechanism]} does.`,
    )
  }
  const handler = properties['sasl.login.callback.handler.class']
  if (handler !== undefined && !(mechanism === 'OAUTHBEARER' && standardLoginHandler.test(handler))) {
    throw invalidOption(
      'Heddle cannot run the Java class in sasl.login.callback.handler.class. Give a function in the `sasl` option.',
    )
  }
  if (mechanism === 'OAUTHBEARER') return tokenCredentials(properties, jaas)

  refuseOtherJaasOptions(jaas, /^(username|password)$/)
  const username = either(jaas?.options.get('username'), properties['sasl.username'], 'user name')
  const password = either(jaas?.options.get('password'), properties['sasl.password'], 'password')
  if (!username || !password) {
    throw invalidOption(
      `${mechanism} needs a user name and a password, in sasl.jaas.config or in sasl.username and sasl.password.`,
    )
  }
  return { mechanism, username, password }
}

function tokenCredentials(properties: SecurityProperties, jaas: JaasEntry | undefined): SaslOptions {
  refuseOtherJaasOptions(jaas, /^(clientId|clientSecret|scope|extension_.+)$/)
  const url = properties['sasl.oauthbearer.token.endpoint.url']
  const clientId = either(
    jaas?.options.get('clientId'),
    properties['sasl.oauthbearer.client.credentials.client.id'] ?? properties['sasl.oauthbearer.client.id'],
    'client id',
  )
  const clientSecret = either(
    jaas?.options.get('clientSecret'),
    properties['sasl.oauthbearer.client.credentials.client.secret'] ?? properties['sasl.oauthbearer.client.secret'],
    'client secret',
  )
  if (!url || !clientId || !clientSecret) {
    throw invalidOption(
      'OAUTHBEARER needs sasl.oauthbearer.token.endpoint.url with a client id and secret, or a `token` in the `sasl` option.',
    )
  }
  const scope = either(jaas?.options.get('scope'), properties['sasl.oauthbearer.scope'], 'scope')

  const extensions = new Map<string, string>()
  for (const [name, value] of jaas?.options ?? []) {
    if (name.startsWith('extension_')) extensions.set(name.slice('extension_'.length), value)
  }
  for (const pair of properties['sasl.oauthbearer.extensions']?.split(',') ?? []) {
    const [name = '', ...value] = pair.trim().split('=')
    extensions.set(name, value.join('='))
  }
  const token = clientCredentialsToken({ url, clientId, clientSecret, scope })
  return parseOptions(
    saslOption,
    { mechanism: 'OAUTHBEARER', token, extensions: Object.fromEntries(extensions) },
    'sasl',
  )
}

function either(fromJaas: string | undefined, fromProperty: string | undefined, what: string): string | undefined {
  if (fromJaas !== undefined && fromProperty !== undefined && fromJaas !== fromProperty) {
    throw invalidOption(`sasl.jaas.config and another sasl.* property give a different ${what}. Set only one of them.`)
  }
  return fromJaas ?? fromProperty
}

function refuseOtherJaasOptions(jaas: JaasEntry | undefined, honoured: RegExp): void {
  const other = jaas?.options.keys().find((name) => !honoured.test(name))
  if (other !== undefined) throw invalidOption(`Heddle cannot honour the option '${other}' in sasl.jaas.config.`)
}
