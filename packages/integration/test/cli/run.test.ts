import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { rig, until } from '../../src/rig.ts'
import { gate, handlerFile, heddle } from './heddle.ts'

async function setUp(context, values, partitions = 1) {
  const topic = await rig.createTopic(partitions)
  await rig.produce(
    topic,
    values.map((value, index) => ({ value, partition: index % partitions })),
  )
  const groupId = rig.name('group')
  const target = ['--brokers', rig.brokers.join(), '--group', groupId]
  return {
    topic,
    run: (handler, ...flags) =>
      heddle(['run', handlerFile(handler), ...target, '--topic', topic, '--threads', '1', ...flags], context),
    members: async () => JSON.parse(await heddle(['lag', ...target, '--json'], context).output()).members,
    committed: () => rig.committed(groupId, topic),
  }
}

async function statusUrl(child) {
  await child.waitFor('status page is at')
  return /http:\/\/127[\d.:]+/.exec(child.stderr)[0]
}

/** Signals a command whose handler is at the gate, and opens that once the stop has begun. */
async function stopAt({ open }, child, signal) {
  const url = await statusUrl(child)
  await child.waitFor('falling asleep')
  child.signal(signal)
  await until(async () => (await (await fetch(`${url}/status`)).json()).state === 'stopping')
  // Time for a stop that does not wait for the call to show itself.
  await sleep(500)
  await open()
  return child.exited
}

describe.concurrent('run', () => {
  test('--until-end handles all, commits, and keeps stdout for results and stderr for JSON logs', async (context) => {
    const { run, committed } = await setUp(context, ['a', 'b', 'c', 'd'], 2)
    const child = run('print', '--until-end', '--json', '-X', 'linger.ms=5')
    await child.output()
    const lines = child.jsonLines()
    expect(lines.pop()).toMatchObject({ handled: 4, interrupted: false })
    expect(lines.map(({ value }) => value).sort()).toEqual(['a', 'b', 'c', 'd'])
    expect(await committed()).toEqual([2n, 2n])
    const logs = child.stderr
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line).msg)
    expect(logs.filter((message) => message.includes('linger.ms'))).toHaveLength(1)
  })

  test('--pattern finds the topic, and --preload runs on the main thread and in each other', async (context) => {
    const { topic } = await setUp(context, ['a'])
    const input = ['--brokers', rig.brokers.join(), '--group', rig.name('group'), '--pattern', `${topic.slice(0, -1)}.`]
    const flags = ['--threads', '2', '--preload', handlerFile('preloaded'), '--until-end', '--json']
    const child = heddle(['run', handlerFile('print'), ...input, ...flags], context)
    await child.output()
    const lines = child.jsonLines()
    expect(lines.pop()).toMatchObject({ handled: 1 })
    expect(lines.flatMap(({ preloaded }) => preloaded ?? [])).toEqual(['main', 'thread', 'thread'])
  })

  test.for(['SIGTERM', 'SIGINT', 'SIGHUP'])(
    '%s finishes the running call, commits, leaves and exits 0',
    async (signal, context) => {
      const running = gate(context)
      const { run, committed, members } = await setUp(context, ['a', running.value, gate(context).value])
      const child = run('scripted', '--commit-interval-ms', '60000', '--status-port', '0')
      expect(await stopAt(running, child, signal)).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('Handled 2 records'),
      })
      expect(child.stderr.match(/falling asleep/g)).toHaveLength(1)
      expect(await committed()).toEqual([2n])
      expect(await members()).toEqual([])
    },
  )

  test('--until-end says when it was stopped short of the end', async (context) => {
    const running = gate(context)
    const { run } = await setUp(context, [running.value, gate(context).value])
    const child = run('scripted', '--until-end', '--json', '--status-port', '0')
    expect((await stopAt(running, child, 'SIGTERM')).code).toBe(130)
    expect(child.jsonLines()).toMatchObject([{ handled: 1, interrupted: true }])
  })

  test('stops and leaves its group once the reader of its output has gone', async (context) => {
    const { run, members } = await setUp(context, ['a'])
    const child = run('print')
    child.process.stdout.destroy()
    await until(() => !child.running, { timeoutMs: 30_000 })
    expect((await child.exited).code).toBe(0)
    expect(await members()).toEqual([])
  })

  test('a second signal exits at once, and the running record stays uncommitted', async (context) => {
    const { run, committed } = await setUp(context, [gate(context).value])
    const child = run('scripted')
    await child.waitFor('falling asleep')
    await until(() => child.signal('SIGINT') ?? !child.running, { intervalMs: 400 })
    expect((await child.exited).code).toBe(130)
    expect((await committed())[0]).toBeLessThan(1n)
  })

  test('--status-port shows a blocked record while both probes pass, and no payload', async (context) => {
    const { run, topic } = await setUp(context, ['payload', 'fail no total', 'payload'])
    const child = run('scripted', '--max-attempts', '1', '--status-port', '0')
    const url = await statusUrl(child)
    const text = async (path) => (await fetch(url + path)).text()
    await until(async () => new RegExp(`^heddle_partition_blocked.*${topic}.* 1$`, 'm').test(await text('/metrics')))

    expect(JSON.parse(await text('/status')).partitions).toMatchObject([
      { blocking: { offset: '1', error: { message: 'no total' } } },
    ])
    expect(await text('/')).toContain('no total')
    expect((await text('/')) + (await text('/status'))).not.toContain('payload')
    for (const probe of ['/healthz', '/readyz']) expect((await fetch(url + probe)).status).toBe(200)
    expect((await child.kill('SIGTERM')).code).toBe(0)
  })

  test.for([
    ['a missing handler file', ['absent'], /HEDDLE_\w*HANDLER\w*: .*absent\.ts/],
    ['a handler that throws on import', ['throws-on-import'], /HEDDLE_\w+: .*DATABASE_URL is not set/],
    ['a handler that fails in setup', ['fails-in-setup'], /HEDDLE_\w+: .*the database refused/],
    ['a missing topic', ['print', '--topic', 'absent'], /HEDDLE_UNKNOWN_TOPIC: .*absent/],
    [
      'a misspelt property',
      ['print', '-X', 'sesion.timeout.ms=1'],
      /HEDDLE_INVALID_OPTION: .*Did you mean 'session.timeout.ms'/,
    ],
  ])('%s gives a coded error, exit code 1 and no commit', async ([, args, message], context) => {
    const { run, committed } = await setUp(context, ['a'])
    expect(await run(...args).exited).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) })
    expect(await committed()).toEqual([-1n])
  })
})
