import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { rootCertificates } from 'node:tls'
import { saslScramSha } from '@platformatic/kafka'
import { describe, expect, onTestFinished, test } from 'vitest'
import { refusal, resolve } from './resolve.ts'

const plain = 'org.apache.kafka.common.security.plain.PlainLoginModule'
const overSasl = (kafka) => ({ kafka: { 'security.protocol': 'SASL_SSL', 'sasl.mechanism': 'PLAIN', ...kafka } })
const overTls = (kafka) => ({ kafka: { 'security.protocol': 'SSL', ...kafka } })

function file(contents) {
  const folder = mkdtempSync(join(tmpdir(), 'heddle-config-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  writeFileSync(join(folder, 'store'), contents)
  return join(folder, 'store')
}

describe('TLS', () => {
  test('verifies the broker unless told not to', () => {
    expect(resolve({ tls: true }).connection.tls).toEqual({ rejectUnauthorized: true })
    const lax = resolve(overTls({ 'enable.ssl.certificate.verification': 'false' }))
    expect(lax.connection.tls.rejectUnauthorized).toBe(false)
  })

  test('Node reads every revocation list in a file, not only the first', () => {
    const list = `-----BEGIN X509 CRL-----
MIGSMDowCgYIKoZIzj0EAwIwDDEKMAgGA1UEAwwBYRcNMjcwMTA0MTc0ODMwWhgP
MjEyNjEyMTExNzQ4MzBaMAoGCCqGSM49BAMCA0gAMEUCIQDbfHmPbRh/T8Wuflf4
G/gTmMuQiK/J4fukbPjKIAtsZwIgE2EZP4QAL5mr9brNnK6S7wmuMxmEPt7aEAm+
shiTQWo=
-----END X509 CRL-----
`
    const damaged = '-----BEGIN X509 CRL-----\nAAAA\n-----END X509 CRL-----\n'
    expect(resolve(overTls({ 'ssl.crl.location': file(list + list) })).connection.tls.crl).toEqual([list, list])
    expect(resolve({ tls: { crl: Buffer.from(list + list) } }).connection.tls.crl).toEqual([list, list])
    expect(refusal(overTls({ 'ssl.crl.location': file(list + damaged) }))).toContain('CRL')
  })

  test('PEM text whose lines a properties file has joined is whole again', () => {
    const joined = rootCertificates[0].replaceAll('\n', ' ')
    const { ca } = resolve(overTls({ 'ssl.truststore.certificates': joined })).connection.tls
    expect(ca.replaceAll('\n', '')).toBe(rootCertificates[0].replaceAll('\n', ''))
    expect(ca).toMatch(/^-----BEGIN CERTIFICATE-----\n.{64}\n/)
  })

  test('the allowed versions become Node’s bounds', () => {
    const { tls } = resolve(overTls({ 'ssl.enabled.protocols': 'TLSv1.1,TLSv1.2' })).connection
    expect(tls).toMatchObject({ minVersion: 'TLSv1.2', maxVersion: 'TLSv1.2' })
  })

  test('a JKS store is refused with the command that converts it', () => {
    const jks = file(Buffer.from('feedfeed00000002', 'hex'))
    expect(refusal(overTls({ 'ssl.truststore.location': jks }))).toContain('keytool -list -rfc')
    expect(refusal(overTls({ 'ssl.keystore.location': jks }))).toContain('keytool -importkeystore')
  })

  test('a PKCS12 store with an old cipher is refused with that command too, and its password is not blamed', () => {
    const [pem, store] = [file(''), file('')]
    const openssl = (line) => execFileSync('openssl', line.split(' '), { stdio: 'pipe' })
    openssl(`req -x509 -newkey ed25519 -nodes -subj /CN=a -keyout ${pem} -out ${pem}`)
    openssl(`pkcs12 -export -legacy -passout pass:hunter2 -in ${pem} -out ${store}`)
    const message = refusal(overTls({ 'ssl.keystore.location': store, 'ssl.keystore.password': 'hunter2' }))
    expect(message).toContain('keytool -importkeystore')
    expect(message).not.toContain('password')
  })

  test.each([
    [{ tls: { ca: './ca.pem' } }, 'not its path'],
    [{ tls: { cert: rootCertificates[0] } }, 'key is missing'],
    [{ tls: true, kafka: { 'security.protocol': 'PLAINTEXT' } }, 'contradicts'],
    [{ kafka: { 'ssl.ca.location': 'probe' } }, 'would have no effect'],
    [overTls({ 'ssl.ca.location': 'no-such.pem' }), 'no-such.pem (ENOENT)'],
    [overTls({ 'ssl.engine.factory.class': 'com.example.Engine' }), 'cannot honour'],
    [overTls({ 'ssl.enabled.protocols': 'TLSv1.1' }), 'must allow'],
    [overTls({ 'ssl.cipher.suites': 'TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256' }), 'OpenSSL'],
  ])('what cannot be honoured is refused (%#)', (options, cause) => {
    expect(refusal(options)).toContain(cause)
  })

  test('its properties are reported when the user has asked for plain text', () => {
    const { connection, warnings } = resolve({ kafka: { 'security.protocol': 'plaintext', 'ssl.ca.location': 'x' } })
    expect(connection).toEqual({})
    expect(warnings).toEqual([expect.stringContaining('ssl.ca.location')])
  })
})

describe('SASL', () => {
  test.each([
    [`${plain} required username="alice" password="a \\"b\\"; c=d";`, 'a "b"; c=d'],
    [`${plain} required   username='alice'\n password='x+/=='  ;`, 'x+/=='],
    [`${plain} required username=alice password=secret;`, 'secret'],
  ])('reads %s', (jaas, password) => {
    const { sasl } = resolve(overSasl({ 'sasl.jaas.config': jaas })).connection
    expect(sasl).toMatchObject({ mechanism: 'PLAIN', username: 'alice', password })
  })

  test('reads librdkafka’s spelling', () => {
    const kafka = {
      'security.protocol': 'sasl_plaintext',
      'sasl.mechanisms': 'scram-sha-512',
      'sasl.username': 'u',
      'sasl.password': 'p',
    }
    expect(resolve({ kafka }).connection).toEqual({
      sasl: expect.objectContaining({ mechanism: 'SCRAM-SHA-512', password: 'p' }),
    })
  })

  test.each([
    ['a string', 'cn=a,ou=b,dc=c'],
    ['a function', async () => 'cn=a,ou=b,dc=c'],
  ])('every comma is escaped in a SCRAM user that is given as %s', async (_, username) => {
    const { sasl } = resolve({ sasl: { mechanism: 'SCRAM-SHA-256', username, password: 'p' } }).connection
    const firstMessage = await new Promise((sent) => {
      saslScramSha.authenticate((_, bytes) => sent(String(bytes)), null, 'SHA-256', sasl.username, sasl.password)
    })
    expect(firstMessage).toMatch(/^n,,n=cn=3Da=2Cou=3Db=2Cdc=3Dc,r=/)
  })

  test.each([
    [{ kafka: { 'sasl.username': 'u', 'sasl.password': 'hunter2' } }, 'would have no effect'],
    [overSasl({ 'sasl.mechanism': 'GSSAPI' }), 'sasl.mechanism'],
    [overSasl({ 'sasl.kerberos.service.name': 'kafka' }), 'cannot honour'],
    [overSasl({ 'sasl.password': 'hunter2' }), 'needs a user name'],
    [overSasl({ 'sasl.jaas.config': `${plain} required username="u" password="hunter2` }), 'not of the form'],
    [overSasl({ 'sasl.jaas.config': `${plain} required username=“u” password=“hunter2”;` }), 'Check its quotes'],
    [
      overSasl({ 'sasl.jaas.config': 'x.ScramLoginModule required username="u" password="hunter2";' }),
      'ScramLoginModule',
    ],
    [
      overSasl({ 'sasl.jaas.config': `${plain} required username="u" password="hunter2" tokenauth="true";` }),
      'tokenauth',
    ],
    [overSasl({ 'sasl.login.callback.handler.class': 'com.example.Login' }), 'Java class'],
    [overSasl({ hunter2MIIEvQIBADANBgkqhkiG9w0: '' }), 'closing backslash'],
    [{ sasl: { mechanism: 'plain', username: 'u', password: 'hunter2' } }, 'PLAIN'],
    [{ sasl: { mechanism: 'OAUTHBEARER', token: 'hunter2', extensions: { 'a-b': 'c' } } }, 'letters'],
    [
      { ...overSasl({ 'sasl.password': 'hunter2' }), sasl: { mechanism: 'PLAIN', username: 'u', password: 'p' } },
      'both set',
    ],
  ])('what cannot be honoured is refused, with no secret shown (%#)', (options, cause) => {
    expect(refusal(options)).toContain(cause)
    expect(refusal(options)).not.toContain('hunter2')
  })

  test('a token endpoint is asked once for many connections, and again after a refusal', async () => {
    const requests = []
    const server = createServer(async (request, response) => {
      requests.push({ authorization: request.headers.authorization, body: await text(request) })
      response.statusCode = requests.length === 1 ? 401 : 200
      response.end(JSON.stringify({ access_token: 'token', expires_in: 600 }))
    }).listen(0, '127.0.0.1')
    onTestFinished(() => server.close())
    await once(server, 'listening')

    const { sasl } = resolve(
      overSasl({
        'sasl.mechanism': 'OAUTHBEARER',
        'sasl.oauthbearer.token.endpoint.url': `http://127.0.0.1:${server.address().port}/token`,
        'sasl.jaas.config':
          'x.OAuthBearerLoginModule required clientId="id" clientSecret="s" scope="a b" extension_pool="p";',
      }),
    ).connection
    await expect(sasl.token()).rejects.toThrow('status 401')
    expect(await Promise.all([sasl.token(), sasl.token()])).toEqual(['token', 'token'])
    expect(await sasl.token()).toBe('token')
    expect(requests).toHaveLength(2)
    expect(requests[1]).toEqual({
      authorization: `Basic ${btoa('id:s')}`,
      body: 'grant_type=client_credentials&scope=a+b',
    })
    expect(sasl.oauthBearerExtensions).toEqual({ pool: 'p' })
  })
})
