import { describe, expect, test } from 'vitest'
import { ClusterClient, freePort, rig, startChild } from '../../src/rig.ts'
import { gate, handlerFile, heddle, mainFile } from './heddle.ts'

describe.concurrent('heddle', () => {
  test.for(['run', 'demo', 'lag', 'dlq list', 'dlq replay'])(
    '%s has --help, --json and the connection flags',
    async (name, context) => {
      const help = await heddle([...name.split(' '), '--help'], context).output()
      for (const flag of ['--json', '--brokers', '--config', '-X']) expect(help).toContain(flag)
    },
  )

  test.for([
    ['run a.ts --treads 2', /unknown option '--treads'\s+\(Did you mean --threads\?\)/],
    ['run a.ts --threads two', /--threads.*whole number/],
    ['run a.ts --password=hunter2', /unknown option '--password'/],
    ['lag -X sasl.password hunter2', /too many arguments/],
    ['lga', /Did you mean lag/],
    ['dlq list', /--topic/],
    ['dlq replay --topic t --error=', /--error.*empty/],
    ['dlq replay --topic t --ledger=', /--ledger.*empty/],
    ['dlq replay --topic t --key a --key b', /--key.*only once/],
    ['dlq replay --topic t --topic u', /--topic.*only once/],
    ['dlq list --topic t --origin-partition 0 --origin-partition 1', /--origin-partition.*only once/],
    ['lag --brokers u:hunter2@a:1,', /--brokers.*commas/],
  ])('%s is refused with a code and the cause', async ([line, cause], context) => {
    const { code, stderr } = await heddle(line.split(' '), context).exited
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(cause) })
    expect(stderr).toMatch(/^HEDDLE_INVALID_OPTION: /)
    expect(stderr).not.toContain('hunter2')
  })

  test('a broker that is unreachable at start is named', async (context) => {
    const address = `127.0.0.1:${await freePort()}`
    const flags = [
      '--brokers',
      address,
      '--group',
      'g',
      '--topic',
      't',
      '--threads',
      '0',
      '-X',
      'default.api.timeout.ms=1000',
    ]
    const { code, stderr } = await heddle(['run', handlerFile('print'), ...flags], context).exited
    expect({ code, stderr }).toEqual({
      code: 1,
      stderr: expect.stringContaining(`HEDDLE_BROKER_UNREACHABLE: No broker of ${address}`),
    })
  })

  test('broker serves its topics until a signal, and names a port that is taken', async (context) => {
    const port = String(await freePort())
    const child = heddle(['broker', '--port', port, '--topic', 'orders:3', '--json'], context)
    await child.waitFor('\n')
    const client = new ClusterClient(child.jsonLines()[0].brokers)
    context.onTestFinished(() => client.close())
    expect(await client.partitions('orders')).toHaveLength(3)
    expect(await heddle(['broker', '--port', port], context).exited).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(`^HEDDLE_.*${port}`),
    })
    expect((await child.kill('SIGINT')).code).toBe(0)
  })

  test('a demo runs to its end when the reader of its progress has gone', async (context) => {
    const child = heddle(['demo', '--records', '2000'], context)
    child.process.stderr.destroy()
    expect(await child.output()).toContain('lost: 0')
  })

  describe.runIf(process.platform === 'linux')('on a full disk', () => {
    const version = (redirection, test) =>
      startChild('sh', ['-c', `"$@" --version ${redirection}`, 'sh', process.execPath, mainFile], { test }).exited

    test('a result that cannot be written is a failure, in one line', async (context) => {
      expect(await version('>/dev/full', context)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/^Cannot write to stdout: ENOSPC.*\n$/),
      })
    })

    test('a log that cannot be written is none', async (context) => {
      expect(await version('2>/dev/full', context)).toMatchObject({ code: 0 })
    })
  })

  // `script` lends the command a terminal. These are its flags on Linux.
  test.runIf(process.platform === 'linux')(
    'run draws a bar on a terminal, with readable logs above it',
    async (context) => {
      const topic = await rig.createTopic(1)
      const [first, last] = [gate(context), gate(context)]
      await rig.produce(topic, [first.value, 'b', 'c', 'd', last.value])
      const flags = `--brokers ${rig.brokers} --group ${rig.name()} --topic ${topic} --threads 1 --until-end`
      const command = `stty cols 120 rows 40; '${process.execPath}' '${mainFile}' run '${handlerFile('scripted')}' ${flags}`
      const env = { TERM: 'xterm', NO_COLOR: '1', HEDDLE_LOG_LEVEL: 'info' }
      // Under a shell of its own, or it would also wait for the process that tethers a test's child.
      const child = startChild('sh', ['-c', 'script -qec "$0" /dev/null || exit', command], { test: context, env })
      await child.waitFor('░ 0%')
      await first.open()
      await child.waitFor(/█+░+ \d+%, \d+s left/)
      await last.open()
      const screen = await child.output()
      expect(screen).toMatch(/\d\d:\d\d:\d\d info {2}falling asleep/)
      expect(screen).toContain('Handled 5 records')
    },
  )
})
