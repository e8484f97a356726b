import { Command, Option } from 'commander'
import manifest from '../../../package.json' with { type: 'json' }
import * as parse from './options/flag-values.ts'
import { runToEnd, stopSignal } from './terminal/stop-signal.ts'

/** Every command and flag. A command's code is loaded only when it runs, so that `--help` answers at once. */
export function createProgram(): Command {
  const program = new Command('heddle')
    .description('Runs TypeScript handlers over Kafka topics, on worker threads.')
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: () => {} })
  for (const add of [addRun, addDemo, addLag, addDlq, addBroker]) add(program)
  return program
}

function withConnectionFlags(command: Command): Command {
  return command
    .optionsGroup('Connection:')
    .option('--brokers <host:port,...>', 'where to find the cluster', parse.list)
    .option('--config <file>', 'a client.properties file, or a TypeScript file that exports options')
    .option('-X, --property <name=value>', 'a Kafka property; may be repeated', parse.repeated)
    .optionsGroup('Options:')
}

function addRun(program: Command): void {
  const run = program
    .command('run')
    .summary('process topics with a handler file')
    .description(
      'Processes topics with a handler file. SIGTERM or Ctrl-C drains, commits and exits 0; a second one exits at once.',
    )
    .argument('[handler]', 'a file whose default export comes from defineHandler; needed unless --config gives one')
  withConnectionFlags(run)
    .optionsGroup('Input:')
    .option('--group <id>', 'the consumer group')
    .option('--topic <name>', 'a topic to read; may be repeated', parse.list)
    .addOption(
      new Option('--pattern <regexp>', 'read every topic whose whole name matches')
        .argParser(parse.pattern)
        .conflicts('topic'),
    )
    .option('--start-from <where>', 'for a new group: earliest, latest, an age such as 2h, or a time', parse.startPoint)
    .option('--until-end', 'stop at what is now the end of the log')
    .option('--wait-for-topics', 'wait for a missing topic instead of failing')
    .optionsGroup('Processing:')
    .option('--threads <n>', 'worker threads; 0 runs the handler on the main thread', parse.wholeNumber)
    .addOption(new Option('--ordering <kind>', 'what runs in order').choices(['partition', 'key', 'none']))
    .option('--concurrency <n>', 'the most handler calls in flight', parse.positiveNumber)
    .option('--max-records-per-second <n>', 'a rate limit', parse.positiveNumber)
    .addOption(
      new Option('--delivery <kind>', 'the guarantee').choices(['at-least-once', 'at-most-once', 'exactly-once']),
    )
    .option('--commit-interval-ms <ms>', 'the time between commits', parse.positiveNumber)
    .option('--batch-max-records <n>', 'the most records in a call of handleBatch', parse.positiveNumber)
    .option('--batch-max-bytes <n>', 'the most bytes in one', parse.positiveNumber)
    .option('--batch-max-wait-ms <ms>', 'how long to wait for one to fill', parse.wholeNumber)
    .option('--max-buffered-bytes <n>', 'the budget for fetched records', parse.positiveNumber)
    .option(
      '--preload <module>',
      'a file or a package that every thread, the main one too, imports first; may be repeated',
      parse.repeated,
    )
    .optionsGroup('Failures:')
    .option('--max-attempts <n>', 'attempts at a record before it is dead-lettered or blocks', parse.positiveNumber)
    .option('--dead-letter <topic>', 'an existing topic for records that keep failing')
    .option('--timeout-ms <ms>', 'the longest that one handler call may take', parse.positiveNumber)
    .option('--drain-timeout-ms <ms>', 'how long a stop or a hand-over waits for running calls', parse.wholeNumber)
    .optionsGroup('Output:')
    .option('--status-port <port>', 'serve probes, metrics and a live page', parse.port)
    .option('--status-host <host>', 'the address to serve them on (default: loopback)')
    .option('--json', 'print the closing summary as JSON')
    .action((handler, flags) => {
      // The signal comes before the import, so that one in the first moments is a clean stop too.
      const run = async (signal: AbortSignal): Promise<void> =>
        (await import('./run/run-command.ts')).runCommand(handler, flags, signal)
      return flags.untilEnd ? runToEnd(run) : run(stopSignal())
    })
}

function addDemo(program: Command): void {
  const demo = program
    .command('demo')
    .summary('process sample orders through a hand-over, and check the result')
    .description(
      'Fills a topic with orders, processes them, adds a second member midway, and checks that none was lost, repeated or out of order. Uses the embedded broker unless a cluster is given.',
    )
  withConnectionFlags(demo)
    .option('--records <n>', 'how many orders', parse.positiveNumber, 100_000)
    .option('--json', 'print the result as JSON')
    .action(async (flags) => (await import('./demo/demo-command.ts')).demoCommand(flags, stopSignal()))
}

function addLag(program: Command): void {
  withConnectionFlags(program.command('lag').description("show a group's members and lag"))
    .option('--group <id>', 'the consumer group')
    .option('--topic <name>', 'show only this topic; may be repeated', parse.list)
    .option('--json', 'print JSON')
    .action(async (flags) => (await import('./lag/lag-command.ts')).lagCommand(flags))
}

function addDlq(program: Command): void {
  const dlq = program.command('dlq').description('show and resend dead letters')
  const withFilters = (command: Command): Command =>
    withConnectionFlags(command)
      .requiredOption('--topic <name>', 'the dead-letter topic', parse.onceNotEmpty)
      .option(
        '--ledger <topic>',
        'the topic that records what was replayed (default: <name>.replayed)',
        parse.onceNotEmpty,
      )
      .optionsGroup('Filters:')
      .option('--origin-topic <name>', 'failed in this topic', parse.onceNotEmpty)
      .option('--origin-partition <n>', 'failed in this partition', (text, earlier) =>
        parse.wholeNumber(parse.once(text, earlier)),
      )
      .option('--origin-group <id>', 'failed in this group', parse.onceNotEmpty)
      .option('--key <text>', 'has exactly this key', parse.once)
      .option('--error <text>', "the error's name, code or message contains this, in any case", parse.onceNotEmpty)
      .option('--since <time>', 'dead-lettered at or after this: an age such as 2h, or a time', parse.moment)
      .option('--until <time>', 'dead-lettered before this', parse.moment)
      .option(
        '--id <partition:offset>',
        'an ID from the list, or a range such as 0:10-20; may be repeated',
        parse.offsetRanges,
      )
      .option('--limit <n>', 'at most this many', parse.positiveNumber)
      .optionsGroup('Options:')

  withFilters(dlq.command('list').description('show dead letters'))
    .option('--pending', 'leave out those already replayed')
    .option('--values', 'show values too')
    .option('--json', 'print one line of JSON for each')
    .action(async (flags) => (await import('./dlq/list-command.ts')).listCommand(flags))
  withFilters(dlq.command('replay').description('resend dead letters to the topics that they came from, each once'))
    .option('--to <topic>', 'send them here instead', parse.onceNotEmpty)
    .option('--dry-run', 'show what would be sent, and write nothing')
    .option('--json', 'print the result as JSON')
    .action((flags) =>
      runToEnd(async (signal) => (await import('./dlq/replay-command.ts')).replayCommand(flags, signal)),
    )
}

function addBroker(program: Command): void {
  program
    .command('broker')
    .description('run the embedded in-memory broker on loopback, for development')
    .option('--port <port>', 'the port; 0 picks a free one', parse.port, 9092)
    .option('--nodes <n>', 'how many brokers', parse.positiveNumber, 1)
    .option('--topic <name[:partitions]>', 'a topic to create; may be repeated', parse.topicLayout)
    .option('--json', 'print the addresses as JSON')
    .action(async (flags) => (await import('./broker-command.ts')).brokerCommand(flags, stopSignal()))
}
