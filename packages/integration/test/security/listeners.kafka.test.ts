import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { createServer as createHttpServer } from 'node:http'
import { createRequire } from 'node:module'
import { connect, createServer } from 'node:net'
import { pipeline } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { Consumer, string } from 'heddle'
import { afterAll, describe, expect, test } from 'vitest'
import { buildMember } from '../../src/chaos/build-member.ts'
import { block } from '../../src/stalls.ts'
import { until } from '../../src/until.ts'
import { handlerFile, heddle } from '../cli/heddle.ts'
import { KEY_PASSWORD } from './certificates.ts'
import {
  oauthLogin,
  PASSWORD,
  plainLogin,
  RENEWAL_MS,
  scramLogin,
  startSecuredKafka,
  UNHURRIED_RENEWAL_MS,
  unsignedToken,
} from './secured-kafka.ts'

const { client, listener, path, stop } = await startSecuredKafka()
afterAll(stop)
const topic = await client.createTopic(1)
await client.produce(topic, [{ value: 'hello' }])

const read = (name) => readFileSync(path(name), 'utf8')
const ca = read('ca.crt')
const alice = (mechanism, password = PASSWORD) => ({ mechanism, username: 'alice', password })

function openConsumer(options, api = { Consumer, string }) {
  const logged = []
  const log = (...line) => logged.push(inspect(line, { depth: 10 }))
  const logger = { debug: log, info: log, warn: log, error: log }
  const groupId = client.name('group')
  return { consumer: new api.Consumer({ groupId, value: api.string(), logger, ...options }), groupId, logged }
}

/** Joins a group, fetches and commits, so that every kind of connection has been secured. */
async function expectToWork(options, api) {
  const { consumer, groupId } = openConsumer(options, api)
  try {
    await consumer.subscribe([topic])
    const first = await until(async () => (await consumer.poll(500))[0])
    await consumer.commitSync()
    expect(first.value).toBe('hello')
    expect(await client.committed(groupId, topic)).toEqual([1n])
  } finally {
    await consumer.close()
  }
}

/** A failure that was retried would end as HEDDLE_BROKER_UNREACHABLE instead. */
async function expectRefusal(options, code, cause) {
  const { consumer, logged } = openConsumer(options)
  const error = await consumer.subscribe([topic]).catch((thrown) => thrown)
  await consumer.close()
  expect(error).toMatchObject({ code, message: expect.stringMatching(cause) })
  expect(inspect(error, { depth: 10 }) + logged.join()).not.toMatch(/hunter2|eyJ|PRIVATE KEY/)
}

async function listen(server, { onTestFinished }) {
  onTestFinished(() => void server.close())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server.address().port
}

describe.concurrent('TLS', () => {
  const brokers = listener('TLS')
  const byAddress = [brokers[0].replace('localhost', '127.0.0.1')]
  const overTls = (properties) => ({ 'security.protocol': 'SSL', 'ssl.ca.location': path('ca.crt'), ...properties })

  test('works with a private authority', () => expectToWork({ brokers, tls: { ca } }))

  test('works at TLS 1.2', () => expectToWork({ brokers, kafka: overTls({ 'ssl.enabled.protocols': 'TLSv1.2' }) }))

  test('refuses a broker that no trusted authority has signed', async () => {
    await expectRefusal({ brokers, tls: true }, 'HEDDLE_TLS', /verify.*tls\.ca/)
    await expectRefusal({ brokers, tls: { ca: read('other-ca.crt') } }, 'HEDDLE_TLS', /verify/)
  })

  test('refuses a certificate for another host name', () =>
    expectRefusal({ brokers: byAddress, tls: { ca } }, 'HEDDLE_TLS', /does not match/))

  test('verifies the name in `servername` instead, when given', () =>
    expectToWork({ brokers: byAddress, tls: { ca, servername: 'localhost' } }))

  test('turning the host name check off leaves the authority check on', async () => {
    const kafka = overTls({ 'ssl.endpoint.identification.algorithm': '' })
    await expectToWork({ brokers: byAddress, kafka })
    await expectRefusal(
      { brokers, kafka: { ...kafka, 'ssl.ca.location': path('other-ca.crt') } },
      'HEDDLE_TLS',
      /verify/,
    )
  })

  test('passes a router that goes by SNI', async (context) => {
    const router = createServer((socket) => {
      socket.once('data', (clientHello) => {
        if (!clientHello.includes('localhost')) return socket.destroy()
        const broker = connect(Number(brokers[0].split(':')[1]), '127.0.0.1')
        broker.write(clientHello)
        pipeline(socket, broker, socket, () => {})
      })
    })
    await expectToWork({ brokers: [`localhost:${await listen(router, context)}`], tls: { ca } })
  })

  test('says so when the listener expects it and the client does not', () =>
    expectRefusal({ brokers }, 'HEDDLE_TLS', /expects TLS/))

  describe('mutual', () => {
    const brokers = listener('MUTUAL')
    const identity = (name) => ({ ca, cert: read(`${name}.crt`), key: read(`${name}.key`) })

    test('works with a key and a certificate', () => expectToWork({ brokers, tls: identity('client') }))

    test.for([
      ['a PKCS12 keystore', { 'ssl.keystore.location': path('client.p12'), 'ssl.keystore.password': KEY_PASSWORD }],
      [
        'a PEM keystore',
        { 'ssl.keystore.type': 'PEM', 'ssl.keystore.location': path('client.pem'), 'ssl.key.password': KEY_PASSWORD },
      ],
      [
        'librdkafka’s two files',
        { 'ssl.key.location': path('client.key'), 'ssl.certificate.location': path('client.crt') },
      ],
    ])('works with %s', ([, properties]) => expectToWork({ brokers, kafka: overTls(properties) }))

    test('fails without a certificate, and with a stranger’s', async () => {
      await expectRefusal({ brokers, tls: { ca } }, 'HEDDLE_TLS', /client certificate.*tls\.cert/)
      await expectRefusal({ brokers, tls: identity('stranger') }, 'HEDDLE_TLS', /certificate/i)
    })

    test('a wrong keystore password fails before any connection', () => {
      const kafka = overTls({ 'ssl.keystore.location': path('client.p12'), 'ssl.keystore.password': 'wrong' })
      expect(() => openConsumer({ brokers, kafka })).toThrow(/TLS settings cannot be used.*password/)
    })
  })
})

describe.concurrent('SASL', () => {
  const secured = { brokers: listener('SASL'), tls: { ca } }
  const bearer = (token, extensions) => ({ ...secured, sasl: { mechanism: 'OAUTHBEARER', token, extensions } })
  const withPasswords = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']

  test.for(withPasswords)('%s works', (mechanism) => expectToWork({ ...secured, sasl: alice(mechanism) }))

  test('each mechanism works in the built package, which holds only parts of the network client', async () => {
    await using build = await buildMember()
    const built = createRequire(build.main)('./index.js')
    for (const mechanism of withPasswords) await expectToWork({ ...secured, sasl: alice(mechanism) }, built)
    await expectToWork(
      bearer(() => unsignedToken()),
      built,
    )
  })

  test.for(withPasswords)('%s fails at once on a wrong password', (mechanism) =>
    expectRefusal({ ...secured, sasl: alice(mechanism, 'not-hunter2') }, 'HEDDLE_AUTHENTICATION', mechanism),
  )

  test('a mechanism that the listener lacks is answered with those that it has', () =>
    expectRefusal({ brokers: listener('RENEWING'), sasl: alice('PLAIN') }, 'HEDDLE_AUTHENTICATION', /SCRAM-SHA-256/))

  test('OAUTHBEARER works with a token callback', () => expectToWork(bearer(async () => unsignedToken())))

  test('a token that outlives the longest timer is not renewed early', async (context) => {
    let asked = 0
    const { consumer } = openConsumer(bearer(() => ++asked && unsignedToken({ lifeSeconds: 365 * 86_400 })))
    context.onTestFinished(() => consumer.close())
    const partitions = [{ topic, partition: 0 }]
    await consumer.endOffsets(partitions)
    const askedAtFirst = asked
    for (let round = 0; round < 3; round++) await sleep(10).then(() => consumer.endOffsets(partitions))
    expect(asked).toBe(askedAtFirst)
  })

  test.for([
    ['lacks the scope', { scope: 'other' }, /insufficient_scope/],
    ['has expired', { lifeSeconds: -60 }, /invalid_token/],
  ])('a token that %s fails at once', ([, claims, cause]) =>
    expectRefusal(bearer(unsignedToken(claims)), 'HEDDLE_AUTHENTICATION', cause),
  )

  test('a token callback that throws is named', () =>
    expectRefusal(
      bearer(() => Promise.reject(new Error('the vault is sealed'))),
      'HEDDLE_AUTHENTICATION',
      /vault is sealed/,
    ))

  test('extensions reach the broker, which accepts well-formed ones and refuses others', async () => {
    await expectToWork(bearer(unsignedToken(), { logicalCluster: 'lkc-1', identityPoolId: 'pool-1' }))
    await expectRefusal(
      bearer(unsignedToken(), () => ({ 'not-letters': 'x' })),
      'HEDDLE_AUTHENTICATION',
      /OAUTHBEARER/,
    )
  })

  test('OAUTHBEARER works with tokens from a client credentials endpoint', async (context) => {
    const endpoint = createHttpServer((_, response) => response.end(JSON.stringify({ access_token: unsignedToken() })))
    const kafka = {
      'security.protocol': 'SASL_SSL',
      'sasl.mechanism': 'OAUTHBEARER',
      'sasl.oauthbearer.token.endpoint.url': `http://127.0.0.1:${await listen(endpoint, context)}/token`,
      'sasl.jaas.config': `${oauthLogin} clientId="billing" clientSecret="hunter2" extension_pool="p";`,
    }
    await expectToWork({ ...secured, kafka })
  })
})

describe.concurrent('re-authentication', () => {
  async function startTraffic(brokers, sasl, { onTestFinished }) {
    const traffic = await client.createTopic(2)
    const { consumer, groupId, logged } = openConsumer({
      brokers,
      sasl,
      kafka: { 'heartbeat.interval.ms': 300 },
    })
    onTestFinished(() => consumer.close())
    const rebalances = []
    await consumer.subscribe([traffic], {
      onPartitionsAssigned: () => rebalances.push('assigned'),
      onPartitionsRevoked: () => rebalances.push('revoked'),
    })
    let sent = 0
    async function roundTrip() {
      const value = String(sent++)
      await client.produce(traffic, [{ value, partition: 0 }])
      const records = await until(async () => {
        const polled = await consumer.poll(200)
        return polled.length > 0 && polled
      })
      expect(records.map((record) => record.value)).toEqual([value])
      await consumer.commitSync()
      expect((await client.committed(groupId, traffic))[0]).toBe(BigInt(sent))
    }
    return { consumer, roundTrip, rebalances, logged }
  }

  const slowly = (provide) => () => sleep(500).then(provide)

  test.for([
    ['OAUTHBEARER', (counted) => ({ mechanism: 'OAUTHBEARER', token: slowly(() => counted(unsignedToken())) })],
    [
      'SCRAM',
      (counted) =>
        alice(
          'SCRAM-SHA-256',
          slowly(() => counted(PASSWORD)),
        ),
    ],
  ])(
    '%s renews slow credentials with no stall, rebalance or warning',
    { timeout: 120_000 },
    async ([, sasl], context) => {
      let asked = 0
      const counted = (credential) => ++asked && credential
      const { roundTrip, rebalances, logged } = await startTraffic(listener('UNHURRIED'), sasl(counted), context)
      await roundTrip()
      const [askedAtFirst, loggedAtFirst] = [asked, logged.length]
      for (const end = Date.now() + 2 * UNHURRIED_RENEWAL_MS; Date.now() < end; await sleep(100)) await roundTrip()
      expect(asked - askedAtFirst).toBeGreaterThanOrEqual(4)
      expect(rebalances).toEqual(['assigned'])
      expect(logged.slice(loggedAtFirst).filter((line) => /No answer|closed/.test(line))).toEqual([])
    },
  )

  test('a provider that keeps failing is reported, and consumption resumes when it recovers', async (context) => {
    let sealed = false
    const token = async () => (sealed ? Promise.reject(new Error('the vault is sealed')) : unsignedToken())
    const { consumer, roundTrip, logged } = await startTraffic(
      listener('RENEWING'),
      { mechanism: 'OAUTHBEARER', token },
      context,
    )
    await roundTrip()
    sealed = true
    await until(async () => (await consumer.poll(100)) && logged.some((line) => line.includes('the vault is sealed')))
    sealed = false
    await roundTrip()
  })
})

describe.concurrent('--config', () => {
  const pem = (name) => read(name).trim().replaceAll('\n', ' \\\n  ')
  const files = {
    'java-plain.properties': `bootstrap.servers=${listener('SASL')}
      security.protocol=SASL_SSL
      sasl.mechanism=PLAIN
      sasl.jaas.config=${plainLogin} \\
        username="alice" \\
        password="${PASSWORD}";
      ssl.truststore.type=PEM
      ssl.truststore.location=${path('ca.crt')}
      client.dns.lookup=use_all_dns_ips`,
    'java-inline-pem.properties': `bootstrap.servers=${listener('MUTUAL')}
      security.protocol=SSL
      ssl.truststore.certificates=${pem('ca.crt')}
      ssl.keystore.certificate.chain=${pem('client.crt')}
      ssl.keystore.key=${pem('client-encrypted.key')}
      ssl.key.password=${KEY_PASSWORD}`,
    'librdkafka.conf': `metadata.broker.list=${listener('SASL')}
      security.protocol=sasl_ssl
      sasl.mechanisms=SCRAM-SHA-512
      sasl.username=alice
      sasl.password=${PASSWORD}
      ssl.ca.location=${path('ca.crt')}`,
    'heddle.config.mts': `export default {
      brokers: ['${listener('RENEWING')}'],
      sasl: { mechanism: 'OAUTHBEARER', token: async (): Promise<string> => '${unsignedToken()}' },
    }`,
  }

  test.for(Object.keys(files))('%s lets `heddle run` and `heddle lag` in', async (name, context) => {
    await writeFile(path(name), files[name])
    const flags = ['--config', path(name), '--group', client.name('group'), '--json']
    const handler = handlerFile('print')
    expect(
      await heddle(['run', handler, '--topic', topic, '--until-end', '--threads', '0', ...flags], context).output(),
    ).toContain('hello')
    expect(JSON.parse(await heddle(['lag', ...flags], context).output()).partitions).toMatchObject([
      { committed: '1', lag: 0 },
    ])
  })

  test('wrong credentials end the command by name, with no secret printed', async (context) => {
    const jaas = `sasl.jaas.config=${scramLogin} username="alice" password="not-hunter2";`
    const properties = ['security.protocol=SASL_PLAINTEXT', 'sasl.mechanism=SCRAM-SHA-256', jaas]
    const args = [
      'lag',
      '--brokers',
      ...listener('RENEWING'),
      '--group',
      'g',
      ...properties.flatMap((each) => ['-X', each]),
    ]
    const { code, stdout, stderr } = await heddle(args, { ...context, env: { HEDDLE_LOG_LEVEL: 'trace' } }).exited
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('HEDDLE_AUTHENTICATION') })
    expect(stdout + stderr).not.toContain('hunter2')
  })
})

test('a session that expires while the thread is blocked is renewed before the next request', async (context) => {
  const { consumer, logged } = openConsumer({ brokers: listener('RENEWING'), sasl: alice('SCRAM-SHA-256') })
  context.onTestFinished(() => consumer.close())
  await consumer.subscribe([topic])
  await until(async () => (await consumer.poll(500))[0])
  await consumer.commitSync()
  block(RENEWAL_MS)
  await consumer.commitSync([{ topic, partition: 0, offset: 0n }])
  expect(logged.filter((line) => /No answer/.test(line))).toEqual([])
})

test('a first session that expires while the thread is blocked is no reason to give up', async (context) => {
  let asked = 0
  const token = () => {
    // Between the request that starts the session and its reply.
    if (asked++ === 0) setImmediate(() => block(RENEWAL_MS))
    return unsignedToken()
  }
  const { consumer } = openConsumer({ brokers: listener('RENEWING'), sasl: { mechanism: 'OAUTHBEARER', token } })
  context.onTestFinished(() => consumer.close())
  expect(await consumer.endOffsets([{ topic, partition: 0 }])).toMatchObject([{ offset: 1n }])
})
