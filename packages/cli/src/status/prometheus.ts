import type {
  Health,
  PartitionStatus,
  ProcessorStatus,
  ThreadStatus,
  Totals,
} from '@heddle/workers/status/processor-status'
import { activities, countByActivity, isUnfetched } from './activities.ts'

type Labels = Record<string, string | number>
type Value = number | bigint | boolean | undefined
type Series = readonly [labels: Labels, value: Value, suffix?: string]

const counters: Record<keyof Totals, [name: string, help: string]> = {
  handled: ['records_handled_total', 'Records whose handler succeeded.'],
  emitted: ['records_emitted_total', 'Records that handlers emitted.'],
  retries: ['retries_total', 'Failed attempts that were followed by another.'],
  deadLetters: ['dead_letters_total', 'Records written to the dead-letter topic.'],
  skipped: ['records_skipped_total', 'Records that onError skipped.'],
  lost: ['records_lost_total', 'Records that at-most-once delivery gave up on.'],
  commits: ['commits_total', 'Commits that the broker stored.'],
  commitFailures: ['commit_failures_total', 'Commits that failed.'],
  rebalances: ['rebalances_total', 'Rebalances that this member took part in.'],
  threadRestarts: ['thread_restarts_total', 'Threads that died or hung, and were replaced.'],
}

/** The status in Prometheus's text format. Every series carries the label `group`. */
export function renderMetrics(status: ProcessorStatus, health: Health, now: number): string {
  const lines: string[] = []

  function metric(type: string, name: string, help: string, series: readonly Series[]): void {
    lines.push(`# HELP heddle_${name} ${help}`, `# TYPE heddle_${name} ${type}`)
    for (const [labels, value, suffix = ''] of series) {
      if (value === undefined) continue
      const pairs = Object.entries({ group: status.groupId, ...labels }).map(
        ([key, text]) => `${key}="${escapeLabel(String(text))}"`,
      )
      lines.push(`heddle_${name}${suffix}{${pairs.join()}} ${typeof value === 'boolean' ? Number(value) : value}`)
    }
  }
  const gauge = (name: string, help: string, value: Value): void => metric('gauge', name, help, [[{}, value]])
  const partitionGauge = (name: string, help: string, read: (partition: PartitionStatus) => Value): void =>
    metric(
      'gauge',
      `partition_${name}`,
      help,
      status.partitions.map((each) => [{ topic: each.topic, partition: each.partition }, read(each)]),
    )
  const threadGauge = (name: string, help: string, read: (thread: ThreadStatus) => Value): void =>
    metric(
      'gauge',
      `thread_${name}`,
      help,
      status.threads.map((each) => [{ thread: each.thread }, read(each)]),
    )

  gauge('live', '1 until the processor has stopped or failed.', health.live)
  gauge('ready', '1 while the processor runs and is in touch with its group.', health.ready)
  metric(
    'gauge',
    'activity',
    "1 for the most urgent of the partitions' activities, and 0 for the others.",
    activities
      .filter((activity) => activity !== 'paused')
      .map((activity) => [{ activity }, activity === health.activity]),
  )
  metric(
    'gauge',
    'partitions',
    'Assigned partitions, by activity.',
    countByActivity(status.partitions).map(([activity, count]) => [{ activity }, count]),
  )
  gauge(
    'partitions_unfetched',
    'Partitions that are slow because no records arrive, as when they have no leader.',
    status.partitions.filter(isUnfetched).length,
  )
  gauge('lag', "Offsets not yet finished, over this member's partitions.", status.lag)
  gauge('buffered_bytes', 'Bytes fetched and not yet finished.', status.bufferedBytes)
  gauge('buffer_limit_bytes', 'The budget for those bytes.', status.maxBufferedBytes)
  gauge(
    'concurrency_limit',
    'The most handler calls in flight, if there is a limit.',
    Number.isFinite(status.concurrency) ? status.concurrency : undefined,
  )
  gauge('uptime_seconds', 'Time since the processor started.', status.uptimeMs / 1000)
  for (const [total, [name, help]] of Object.entries(counters)) {
    metric('counter', name, help, [[{}, status.totals[total as keyof Totals]]])
  }

  const { buckets, count, sumSeconds } = status.handlerTime
  metric('histogram', 'handler_duration_seconds', 'The time that a sample of handler calls took.', [
    ...buckets.map((bucket): Series => [{ le: bucket.upToSeconds }, bucket.count, '_bucket']),
    [{ le: '+Inf' }, count, '_bucket'],
    [{}, sumSeconds, '_sum'],
    [{}, count, '_count'],
  ])

  partitionGauge('lag', 'The end offset less the finished offset.', ({ lag }) => lag)
  partitionGauge('committed_offset', "The group's committed offset.", ({ committed }) => committed)
  partitionGauge('finished_offset', 'The lowest unfinished offset.', ({ finished }) => finished)
  partitionGauge('end_offset', 'The end of the readable log.', ({ end }) => end)
  partitionGauge(
    'blocked',
    '1 while the partition cannot go on without a person.',
    ({ activity }) => activity === 'blocked',
  )
  partitionGauge('stalled_seconds', 'How long one record has held the partition up; 0 if none does.', ({ blocking }) =>
    blocking ? Math.max(0, now - blocking.since) / 1000 : 0,
  )

  threadGauge(
    'utilization_ratio',
    "The share of the last second in which the thread's event loop was busy.",
    (thread) => thread.utilization,
  )
  threadGauge('in_flight', 'Handler calls in flight.', ({ inFlight }) => inFlight)
  threadGauge('unresponsive', '1 while the thread does not answer.', ({ state }) => state === 'unresponsive')
  return `${lines.join('\n')}\n`
}

function escapeLabel(text: string): string {
  return text.replaceAll(/["\\]/g, '\\$&').replaceAll('\n', '\\n')
}
