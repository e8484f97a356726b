import { z } from 'zod'
import { choice, flag, optionalText, text } from '../property-types.ts'

const setting = (description: string) => optionalText().optional().describe(description)
// Spaces at the end of a password belong to it.
const secret = (description: string) => z.string().optional().describe(description)

/** The security properties that Heddle honours. Any other is refused. The options page is generated from it. */
export const securityPropertiesShape = {
  'security.protocol': choice(['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'])
    .optional()
    .describe('`PLAINTEXT`, `SSL`, `SASL_PLAINTEXT` or `SASL_SSL`. Unless set, the `tls` and `sasl` options decide.'),

  'ssl.truststore.location': setting('A PEM file of trusted authorities.'),
  'ssl.truststore.certificates': setting('Trusted authorities, as PEM text.'),
  'ssl.truststore.type': setting('Accepted for any type: the file itself shows whether it is PEM.'),
  'ssl.truststore.password': secret('Accepted; a PEM file needs none.'),
  'ssl.keystore.location': setting("A PKCS12 or PEM file with the client's key and certificates."),
  'ssl.keystore.type': setting('Accepted for any type: the file itself shows whether it is PKCS12 or PEM.'),
  'ssl.keystore.password': secret('The password of a PKCS12 keystore.'),
  'ssl.keystore.key': setting("The client's private key, as PEM text."),
  'ssl.keystore.certificate.chain': setting("The client's certificates, as PEM text."),
  'ssl.key.password': secret('The password of the private key.'),
  'ssl.ca.location': setting("A PEM file or a folder of trusted authorities, or `probe` for Node's own (librdkafka)."),
  'ssl.ca.pem': setting('Trusted authorities, as PEM text (librdkafka).'),
  'ssl.certificate.location': setting("A PEM file with the client's certificates (librdkafka)."),
  'ssl.certificate.pem': setting("The client's certificates, as PEM text (librdkafka)."),
  'ssl.key.location': setting("A PEM file with the client's private key (librdkafka)."),
  'ssl.key.pem': setting("The client's private key, as PEM text (librdkafka)."),
  'ssl.crl.location': setting('A PEM file of revoked certificates (librdkafka).'),
  'ssl.protocol': choice(['TLS', 'TLSv1.2', 'TLSv1.3']).optional().describe('The newest TLS version to use.'),
  'ssl.enabled.protocols': setting('The TLS versions to allow. Those before TLSv1.2 are never used.'),
  'ssl.cipher.suites': setting("Cipher suites, by OpenSSL's names."),
  'ssl.endpoint.identification.algorithm': text()
    .pipe(choice(['https', 'none', '']))
    .optional()
    .describe("`https` checks the broker's host name, as is the default; empty or `none` does not."),
  'enable.ssl.certificate.verification': flag().optional().describe('`false` trusts any broker (librdkafka).'),

  'sasl.mechanism': choice(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'])
    .optional()
    .describe('`PLAIN`, `SCRAM-SHA-256`, `SCRAM-SHA-512` or `OAUTHBEARER`.'),
  'sasl.jaas.config': setting("Credentials, for Kafka's Plain, Scram or OAuthBearer login module."),
  'sasl.username': setting('The user for PLAIN and SCRAM (librdkafka).'),
  'sasl.password': secret('The password for PLAIN and SCRAM (librdkafka).'),
  'sasl.login.callback.handler.class': setting("Only Kafka's own `OAuthBearerLoginCallbackHandler`."),
  'sasl.oauthbearer.method': choice(['default', 'oidc']).optional().describe('`oidc` or `default` (librdkafka).'),
  'sasl.oauthbearer.token.endpoint.url': setting('Where to get tokens by the OAuth client credentials grant.'),
  'sasl.oauthbearer.client.id': setting('The client id for that grant (librdkafka).'),
  'sasl.oauthbearer.client.secret': secret('The client secret for that grant (librdkafka).'),
  'sasl.oauthbearer.client.credentials.client.id': setting('The client id for that grant.'),
  'sasl.oauthbearer.client.credentials.client.secret': secret('The client secret for that grant.'),
  'sasl.oauthbearer.scope': setting('The scope to ask for.'),
  'sasl.oauthbearer.extensions': setting('SASL extensions, as `name=value,name=value` (librdkafka).'),
}

export type SecurityProperties = z.output<z.ZodObject<typeof securityPropertiesShape>>
