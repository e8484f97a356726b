import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Cluster } from '@heddle/core/cluster/cluster'
import { createLogger } from '@heddle/core/config/default-logger'
import { HeddleError } from '@heddle/core/errors'
import { checkHistory, type HistoryReport, HistoryWriter, readHistory, startBroker } from '@heddle/testing'
import { clientConfig, withCluster } from '../connection.ts'
import { type ConnectionFlags, gatherOptions } from '../options/gather-options.ts'
import { count, counted, print, toJson } from '../terminal/format.ts'
import { DemoTopic } from './demo-topic.ts'
import { HandOver, type HandOverPlan, type HandOverResult } from './hand-over.ts'

interface DemoFlags extends ConnectionFlags {
  records: number
  json?: boolean
}

export async function demoCommand(flags: DemoFlags, signal: AbortSignal): Promise<void> {
  const say = (line: string): void => void process.stderr.write(`${line}\n`)
  const namesCluster =
    flags.brokers || flags.config || flags.property?.some((each) => /^(bootstrap|metadata\.broker)\./.test(each))
  const embedded = namesCluster ? undefined : await startBroker()
  const historyFolder = await mkdtemp(join(tmpdir(), 'heddle-demo-'))
  try {
    if (embedded) say(`Started the embedded broker on ${embedded.brokers.join()}`)
    const { brokers, tls, sasl, kafka } = await gatherOptions({ ...flags, brokers: embedded?.brokers ?? flags.brokers })
    // The demo has a group of its own, with two members that start from the first order.
    const { 'group.id': _, 'group.instance.id': __, 'auto.offset.reset': ___, ...properties } = kafka ?? {}
    const client = { brokers, tls, sasl, kafka: properties, logger: createLogger('warn') } as HandOverPlan['client']
    const plan = { client, records: flags.records, historyFolder, signal, say }
    const result = await withCluster(clientConfig(client), (cluster) => perform(cluster, plan), signal)
    say('Checking every order against the log')
    report(result, checkHistory(await readHistory(historyFolder)), flags.json)
  } catch (error) {
    if (!signal.aborted) throw error
    say('Stopped before the end, so nothing was checked.')
  } finally {
    await embedded?.close()
    await rm(historyFolder, { recursive: true, force: true })
  }
}

async function perform(cluster: Cluster, plan: Omit<HandOverPlan, 'topic'>): Promise<HandOverResult> {
  const history = new HistoryWriter(plan.historyFolder, { buffered: true })
  const topic = new DemoTopic(cluster, history)
  await topic.create()
  try {
    return await new HandOver({ ...plan, topic }).run()
  } finally {
    history.close()
    await topic.remove()
  }
}

function report({ seconds, members }: HandOverResult, check: HistoryReport, json: boolean | undefined): void {
  const { lost, unseen, repeats: repeated, order: outOfOrder } = check.counts
  const counts = { lost: lost + unseen, repeated, outOfOrder }
  const recordsPerSecond = Math.round(check.handled / seconds)
  if (json) {
    print(toJson({ records: check.produced, seconds, recordsPerSecond, ...counts, members }))
  } else {
    const shares = members.map(({ name, handled }) => `${name} ${count(handled)}`).join(', ')
    print(
      `\nHandled ${counted(check.handled, 'order')} (${shares}) in ${seconds.toFixed(1)} s: ${count(recordsPerSecond)} records per second`,
    )
    print(`lost: ${counts.lost}\nrepeated: ${repeated}\nout of order: ${outOfOrder}`)
  }
  if (Object.values(check.counts).some((found) => found > 0)) {
    throw new HeddleError(
      'HEDDLE_DEMO_FAILED',
      ['The check found faults.', ...check.violations.map(({ message }) => message)].join('\n'),
    )
  }
}
