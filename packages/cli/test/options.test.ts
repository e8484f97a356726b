import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { moment, offsetRanges } from '../src/options/flag-values.ts'
import { gatherOptions } from '../src/options/gather-options.ts'

function file(name, contents) {
  const folder = mkdtempSync(join(tmpdir(), 'heddle-cli-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  writeFileSync(join(folder, name), contents)
  return join(folder, name)
}

describe('--config', () => {
  test('reads properties as Java does, also when saved on Windows', async () => {
    const lines = [
      '\ufeff# comment',
      'bootstrap.servers = a:1,\\',
      '   b:2 ',
      '! comment',
      'client.id: caf\\u00e9',
      'sasl.password=a=b#c',
    ]
    const { kafka } = await gatherOptions({ config: file('client.properties', lines.join('\r\n')) })
    expect(kafka).toEqual({ 'bootstrap.servers': 'a:1,b:2', 'client.id': 'café', 'sasl.password': 'a=b#c' })
  })

  test('a comment may be in Latin-1, as Java’s own files are', async () => {
    const config = file('client.properties', Buffer.from('# für Zürich\n# café\nbootstrap.servers=a:1', 'latin1'))
    expect((await gatherOptions({ config })).kafka).toEqual({ 'bootstrap.servers': 'a:1' })
  })

  test('a flag overrides -X, and -X overrides the file, under either client’s spelling', async () => {
    const config = file('kcat.conf', 'metadata.broker.list=file:1\ngroup.id=file\nfetch.wait.max.ms=1\nclient.id=file')
    const { kafka } = await gatherOptions({
      config,
      brokers: ['flag:1'],
      group: 'flag',
      property: ['group.id=x', 'fetch.max.wait.ms=2'],
    })
    expect(kafka).toEqual({
      'bootstrap.servers': ['flag:1'],
      'group.id': 'flag',
      'fetch.max.wait.ms': '2',
      'client.id': 'file',
    })
  })

  test('a flag overrides a module’s option, and its functions are kept', async () => {
    const config = file(
      'heddle.config.mjs',
      `export default { brokers: ['file:1'], groupId: 'file', sasl: { token: () => 't' } }`,
    )
    const options = await gatherOptions({ config, group: 'flag' })
    expect(options).toEqual({
      brokers: ['file:1'],
      kafka: { 'group.id': 'flag' },
      sasl: { token: expect.any(Function) },
    })
  })

  test.each([
    ['a file that is missing', () => ({ config: 'absent.properties' }), /absent.properties.*ENOENT/],
    [
      'a file that is not UTF-8',
      () => ({ config: file('a.properties', Buffer.from('sasl.password=é', 'latin1')) }),
      /a\.properties: the value of sasl\.password is not UTF-8\. Save the file as UTF-8\.$/,
    ],
    [
      'a UTF-16 file',
      () => ({ config: file('a.properties', Buffer.from('\ufeffa=b', 'utf16le')) }),
      /a\.properties: a name is not UTF-8\. Save the file as UTF-8\.$/,
    ],
    [
      'a UTF-16 file with no byte-order mark',
      () => ({ config: file('a.properties', Buffer.from('a=b', 'utf16le')) }),
      /a\.properties: a name is not UTF-8\. Save the file as UTF-8\.$/,
    ],
    [
      'a password with a lone backslash, of which nothing is shown,',
      () => ({ config: file('a.properties', String.raw`sasl.password=a\uhunter2`) }),
      /^(?!.*hunt).*backslash.*twice/,
    ],
    ['a JSON file', () => ({ config: file('a.json', '{ "brokers": ["a:1"] }') }), /not JSON, YAML or TOML/],
    ['a YAML file', () => ({ config: file('a.yml', 'brokers: [a:1]') }), /not JSON, YAML or TOML/],
    [
      'a misspelt bootstrap.servers',
      () => ({ config: file('a.properties', 'bootstrap.server=a:1') }),
      /Did you mean 'bootstrap.servers'/,
    ],
    [
      'a module with a misspelt `brokers`',
      () => ({ config: file('a.mjs', "export default { broker: ['a:1'] }") }),
      /`brokers`/,
    ],
    ['a module with no default export', () => ({ config: file('a.mjs', 'export const a = 1') }), /default export/],
    ['-X with no value', () => ({ property: ['hunter2'] }), /^-X takes a Kafka property as name=value.$/],
    ['no broker at all', () => ({}), /--brokers/],
  ])('%s is refused', async (_, flags, cause) => {
    await expect(gatherOptions(flags())).rejects.toMatchObject({
      code: 'HEDDLE_INVALID_OPTION',
      message: expect.stringMatching(cause),
    })
  })
})

test('a time is an age, a UTC date or has its zone', () => {
  expect((Date.now() - moment('90m')) / 60_000).toBeCloseTo(90, 0)
  expect(moment('2026-03-01').toISOString()).toBe('2026-03-01T00:00:00.000Z')
  expect(moment('2026-03-01T12:00+02:00').toISOString()).toBe('2026-03-01T10:00:00.000Z')
  for (const unclear of ['2026-03-01T12:00', '01/02/2026', '2026-02-30', '2026-13-01', '90']) {
    expect(() => moment(unclear)).toThrow('Expected an age')
  }
})

test('IDs are offsets or ranges of them', () => {
  expect(offsetRanges('0:7,2:9007199254740993-9007199254740995')).toEqual([
    { partition: 0, first: 7n, last: 7n },
    { partition: 2, first: 2n ** 53n + 1n, last: 2n ** 53n + 3n },
  ])
  expect(() => offsetRanges('0:9-7')).toThrow('Expected')
})
