import { extname } from 'node:path'
import { HeddleError } from '@heddle/core/errors'
import { sleep } from '@heddle/core/waits'
import { HistoryWriter } from '@heddle/testing/history/history-writer'
import { createProcessor, type Processor, type ProcessorOptions } from '@heddle/workers'
import { History, trend } from '../status/history.ts'
import { count, counted } from '../terminal/format.ts'
import { LiveArea } from '../terminal/live-area.ts'
import { progressBar } from '../terminal/progress-bar.ts'
import { type DemoTopic, PARTITIONS } from './demo-topic.ts'
import type { DemoHandlerConfig } from './heddle-demo-handler.ts'

const STALL_MS = 30_000
const handlerUrl = new URL(`./heddle-demo-handler${extname(import.meta.url)}`, import.meta.url)

export interface HandOverPlan {
  readonly client: Pick<ProcessorOptions, 'brokers' | 'tls' | 'sasl' | 'kafka' | 'logger'>
  readonly topic: DemoTopic
  readonly records: number
  readonly historyFolder: string
  readonly signal: AbortSignal
  say(line: string): void
}

export interface HandOverResult {
  readonly seconds: number
  readonly members: { name: string; handled: number; partitions: number }[]
}

interface Member {
  readonly name: string
  readonly processor: Processor
  readonly history: HistoryWriter
  readonly ended: Promise<void>
}

/** Two members of one group work through the orders, the second joining while the first is busy. */
export class HandOver {
  readonly #plan: HandOverPlan
  readonly #members: Member[] = []
  readonly #stop = new AbortController()
  readonly #signal: AbortSignal

  constructor(plan: HandOverPlan) {
    this.#plan = plan
    this.#signal = AbortSignal.any([plan.signal, this.#stop.signal])
  }

  async run(): Promise<HandOverResult> {
    const { topic, records, say } = this.#plan
    // The last tenth arrives after the hand-over, so that the new member gets work however fast the first one is.
    const backlog = Math.floor(records * 0.9)
    say(`Filling ${topic.name} (${PARTITIONS} partitions) with ${counted(records, 'order')}`)
    await topic.fillTo(backlog, this.#signal)

    const area = new LiveArea()
    const samples = new History()
    area.start(() => this.#progress(samples))
    try {
      this.#join('A')
      await this.#until(() => this.#handled() >= Math.min(1, backlog))
      const startedAt = performance.now()
      const second = this.#join('B')
      await this.#until(() => second.status().partitions.length > 0)
      await topic.fillTo(records, this.#signal)
      await this.#until(
        () => this.#handled() >= records && this.#members.every(({ processor }) => processor.status().lag === 0),
      )
      return { seconds: (performance.now() - startedAt) / 1000, members: this.#tallies() }
    } finally {
      area.stop()
      this.#stop.abort()
      await Promise.all(this.#members.map(({ ended }) => ended))
      for (const { history } of this.#members) history.close()
    }
  }

  #join(name: string): Processor {
    const { client, topic, historyFolder, say } = this.#plan
    const history = new HistoryWriter(historyFolder, { member: name })
    const processor = createProcessor({
      ...client,
      // A member learns of a rebalance from its next heartbeat.
      kafka: { 'heartbeat.interval.ms': 100, ...client.kafka },
      groupId: topic.name,
      topics: [topic.name],
      handler: handlerUrl,
      handlerConfig: { historyFolder, member: name } satisfies DemoHandlerConfig,
      threads: 2,
      rebalance: history.rebalance,
    })
    processor.on('commit', (offsets) => {
      for (const offset of offsets) history.committed(offset)
    })
    processor.on('rebalance', ({ kind, partitions }) => {
      if (partitions.length === 0 || this.#signal.aborted) return
      const verb = { assigned: 'takes', revoked: 'commits and hands over', lost: 'loses' }[kind]
      say(
        `Member ${name} ${verb} ${counted(partitions.length, 'partition')}, with ${counted(this.#handled(), 'order')} done`,
      )
    })
    say(`Member ${name} starts, on 2 threads`)
    const ended = processor.run({ signal: this.#signal }).catch((error) => this.#stop.abort(error))
    this.#members.push({ name, processor, history, ended })
    return processor
  }

  #tallies(): HandOverResult['members'] {
    return this.#members.map(({ name, processor }) => {
      const { totals, partitions } = processor.status()
      return { name, handled: totals.handled, partitions: partitions.length }
    })
  }

  #handled(): number {
    return this.#tallies().reduce((sum, { handled }) => sum + handled, 0)
  }

  async #until(condition: () => boolean): Promise<void> {
    let last = { handled: -1, at: 0 }
    for (; !condition(); await sleep(10, this.#signal)) {
      const handled = this.#handled()
      if (handled !== last.handled) last = { handled, at: performance.now() }
      if (performance.now() - last.at > STALL_MS) {
        throw new HeddleError(
          'HEDDLE_DEMO_FAILED',
          `The demo stalled after ${count(handled)} of ${counted(this.#plan.records, 'order')}.`,
        )
      }
    }
  }

  #progress(history: History): string {
    const handled = this.#handled()
    const remaining = this.#plan.records - handled
    history.add(Date.now(), { totals: { handled }, lag: remaining })
    const rate = trend(history.samples, 'handled', 2000)
    const members = this.#tallies().map(
      (each) => `  ${each.name}: ${count(each.handled)} handled, ${counted(each.partitions, 'partition')}`,
    )
    return [`${progressBar(handled, remaining, rate)} · ${count(rate)}/s`, ...members].join('\n')
  }
}
