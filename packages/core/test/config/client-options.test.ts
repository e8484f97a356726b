import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { parseOptions } from '../../src/config/parse-options.ts'
import { refusal, resolve } from './resolve.ts'

describe('defaults', () => {
  test('are the safe ones, where they differ from Kafka’s', () => {
    const { kafka, startFrom, connection, warnings } = resolve()
    expect(kafka).toMatchObject({
      'auto.offset.reset': 'earliest',
      'isolation.level': 'read_committed',
      'partition.assignment.strategy': ['cooperative-sticky', 'range', 'roundrobin', 'RoundRobinAssigner'],
      'session.timeout.ms': 45_000,
      'heartbeat.interval.ms': 3000,
    })
    expect({ startFrom, connection, warnings }).toEqual({ startFrom: undefined, connection: {}, warnings: [] })
  })

  test('the heartbeat follows a short session timeout', () => {
    expect(resolve({ kafka: { 'session.timeout.ms': 3000 } }).kafka['heartbeat.interval.ms']).toBe(1000)
  })
})

describe('Kafka properties', () => {
  test.each([
    ['fetch.min.bytes', ' 1024 ', 1024],
    ['enable.auto.commit', 'FALSE', false],
    ['group.protocol', 'CONSUMER', 'consumer'],
    ['client.rack', '', undefined],
    ['auto.offset.reset', 'smallest', 'earliest'],
    ['auto.offset.reset', 'by_duration:P1DT1H30M0.5S', { durationMs: 91_800_500 }],
    ['partition.assignment.strategy', 'org.apache.kafka.clients.consumer.StickyAssignor, range', ['sticky', 'range']],
  ])('%s=%s is read as its own type', (name, given, expected) => {
    expect(resolve({ kafka: { [name]: given } }).kafka[name]).toEqual(expected)
  })

  test.each([
    ['fetch.min.bytes', ''],
    ['fetch.min.bytes', '1k'],
    ['session.timeout.ms', 2 ** 31],
    ['check.crcs', 'yes'],
    ['auto.offset.reset', 'by_duration:P1M'],
    ['isolation.level', 'committed'],
    ['partition.assignment.strategy', 'com.example.Mine'],
    ['partition.assignment.strategy', [{ name: 'mine' }]],
  ])('%s=%s is refused by name', (name, given) => {
    expect(refusal({ kafka: { [name]: given } })).toContain(name)
  })

  test('a user’s own assignor is kept as it is', () => {
    const mine = { name: 'mine', assign() {} }
    const { kafka } = resolve({ kafka: { 'partition.assignment.strategy': [mine, 'range'] } })
    expect(kafka['partition.assignment.strategy'][0]).toBe(mine)
  })

  test('librdkafka’s names mean the same as Java’s', () => {
    const { kafka, brokers } = resolve({
      brokers: undefined,
      kafka: { 'fetch.wait.max.ms': 7, 'metadata.broker.list': 'b:2' },
    })
    expect(kafka['fetch.max.wait.ms']).toBe(7)
    expect(brokers).toEqual([{ host: 'b', port: 2 }])
    expect(resolve({ kafka: { 'topic.auto.offset.reset': 'latest' } }).givenProperties).toContain('auto.offset.reset')
    expect(refusal({ kafka: { 'fetch.wait.max.ms': 7, 'fetch.max.wait.ms': 8 } })).toContain('set twice')
  })

  test('well-known ones that do not apply are reported by name, without their values', () => {
    const { warnings } = resolve({ kafka: { acks: 'all', 'linger.ms': 5, 'basic.auth.user.info': 'key:hunter2' } })
    expect(warnings).toEqual([
      expect.stringContaining('acks, linger.ms'),
      expect.stringContaining('basic.auth.user.info'),
    ])
    expect(warnings.join()).not.toContain('hunter2')
  })

  test('timing that the broker decides under KIP-848 is reported', () => {
    const { warnings } = resolve({ kafka: { 'group.protocol': 'consumer', 'heartbeat.interval.ms': 900 } })
    expect(warnings).toEqual([expect.stringContaining('heartbeat.interval.ms')])
  })

  test('session.timeout.ms is not reported under KIP-848, where it says when partitions count as lost', () => {
    expect(resolve({ kafka: { 'group.protocol': 'consumer', 'session.timeout.ms': 9000 } }).warnings).toEqual([])
  })
})

describe('a misspelt name gets a suggestion', () => {
  test.each([
    [{ groupID: 'g' }, 'groupId'],
    [{ broker: ['a:1'] }, 'brokers'],
    [{ kafka: { 'sesion.timeout.ms': 1 } }, 'session.timeout.ms'],
    [{ kafka: { sessionTimeoutMs: 1 } }, 'session.timeout.ms'],
    [{ kafka: { 'compression.typ': 'lz4' } }, 'compression.type'],
    [{ kafka: { 'sasl.mechanizm': 'PLAIN' } }, 'sasl.mechanism'],
    [{ kafka: { 'partition.assignment.strategy': 'round-robin' } }, 'roundrobin'],
    [{ tls: { serverName: 'x' } }, 'servername'],
    [{ sasl: { mechanism: 'PLAIN', user: 'u', password: 'p' } }, 'username'],
  ])('%j', (options, suggestion) => {
    expect(refusal(options)).toContain(`Did you mean '${suggestion}'?`)
  })

  test('a Kafka property among the options is pointed to its place', () => {
    expect(refusal({ 'session.timeout.ms': 1 })).toContain("go under 'kafka'")
  })
})

test.each([
  [{ ssl: true }, "'tls'"],
  [{ clientId: 'billing' }, "'client.id'"],
  [{ sessionTimeout: 9000 }, "'session.timeout.ms'"],
  [{ fromBeginning: true }, "'startFrom'"],
])('KafkaJS’s option %j is pointed to its counterpart', (options, counterpart) => {
  expect(refusal(options)).toContain(counterpart)
})

test('lines that lost their backslash get one explanation, which covers a space after it', () => {
  const message = refusal({ kafka: { username: '"a" \\', password: '"b";' } })
  expect(message.match(/backslash.*?space/g)).toHaveLength(1)
})

test.for(['KAFKA_BOOTSTRAP_SERVERS', '[default]'])('the line %s is answered with the form of a name', (name) => {
  expect(refusal({ kafka: { [name]: '' } })).toContain('like bootstrap.servers')
})

test('a placeholder that nothing expanded is warned of, by the name of its property alone', () => {
  const { warnings } = resolve({
    kafka: {
      'group.id': `billing-\${STAGE}`,
      'client.id': 'a$b{c}',
      'security.protocol': 'SASL_SSL',
      'sasl.mechanism': 'PLAIN',
      'sasl.username': 'u',
      'sasl.password': `\${env:SECRET}`,
    },
  })
  expect(warnings).toEqual([expect.stringContaining('placeholder in group.id, sasl.password')])
  expect(warnings[0]).not.toMatch(/STAGE|SECRET/)
})

test('a number that is allowed is not shown as if it were text', () => {
  const schema = z.union([z.int(), z.literal(Infinity), z.literal('all')])
  expect(() => parseOptions(schema, '5', 'limit')).toThrow("expected number or Infinity or 'all'")
})

test('groupId is trimmed as group.id is, so that a stray line end does not start a new group', () => {
  expect(resolve({ groupId: 'billing \r' }).groupId).toBe('billing')
  expect(refusal({ groupId: ' ' })).toContain('groupId')
})

describe('conflicts', () => {
  test('brokers and bootstrap.servers must agree, in any order', () => {
    expect(refusal({ kafka: { 'bootstrap.servers': 'b:1' } })).toContain('disagree')
    expect(resolve({ brokers: ['a:1', 'b:1'], kafka: { 'bootstrap.servers': 'b:1, a:1' } }).brokers).toHaveLength(2)
  })

  test('groupId and group.id must agree', () => {
    expect(refusal({ groupId: 'a', kafka: { 'group.id': 'b' } })).toContain('disagree')
    expect(resolve({ kafka: { 'group.id': 'b' } }).groupId).toBe('b')
  })

  test('the heartbeat must be shorter than the session', () => {
    expect(refusal({ kafka: { 'session.timeout.ms': 3000, 'heartbeat.interval.ms': 3000 } })).toContain('must be lower')
  })
})

describe('broker addresses', () => {
  test('may lack a port, be IPv6 or carry a listener’s name', () => {
    expect(resolve({ brokers: ['kafka', '[::1]:19092,PLAINTEXT://b:2'] }).brokers).toEqual([
      { host: 'kafka', port: 9092 },
      { host: '::1', port: 19092 },
      { host: 'b', port: 2 },
    ])
  })

  test.each([[[]], [undefined], [['a:0']], [['a:b']], [['SASL_SSL://a:1']], [['user:hunter2@a:1']]])(
    '%j is refused',
    (brokers) => {
      expect(refusal({ brokers })).toMatch(/broker/)
      expect(refusal({ brokers })).not.toContain('hunter2')
    },
  )
})
