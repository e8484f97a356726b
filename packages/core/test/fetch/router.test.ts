import { expect, onTestFinished, test } from 'vitest'
import { KafkaCode, KafkaError } from '../../src/cluster/kafka-error.ts'
import { MAX_STRIKES } from '../../src/fetch/refetches.ts'
import { Router } from '../../src/fetch/router.ts'
import { openCursor } from './open-cursor.ts'

function setUp() {
  const log = { debug() {}, info() {}, error() {} }
  const cluster = { config: { log, kafka: { 'retry.backoff.ms': 100, 'retry.backoff.max.ms': 100 } } }
  const router = new Router({ cluster, place() {}, changed() {} })
  onTestFinished(() => router.close())
  const cursor = openCursor()
  const refuse = (code: number, times: number) => {
    for (let i = 0; i < times; i++) router.setBack([cursor], new KafkaError(code, 'fetch orders-0'))
  }
  return { router, cursor, refuse }
}

test('only failures with no successful fetch between them add up to a halt', () => {
  const { router, cursor, refuse } = setUp()
  refuse(KafkaCode.CORRUPT_MESSAGE, MAX_STRIKES - 1)
  router.recovered(cursor)
  refuse(KafkaCode.CORRUPT_MESSAGE, MAX_STRIKES - 1)
  expect(cursor.error).toBeUndefined()
  refuse(KafkaCode.CORRUPT_MESSAGE, 1)
  expect(cursor.error?.message).toContain('CORRUPT_MESSAGE')
})

test('refusals for a missing ACL, once reported, do not count against the failure that follows them', () => {
  const { cursor, refuse } = setUp()
  refuse(KafkaCode.TOPIC_AUTHORIZATION_FAILED, MAX_STRIKES + 1)
  refuse(KafkaCode.CORRUPT_MESSAGE, MAX_STRIKES - 1)
  expect(cursor.error?.code).toBe('HEDDLE_AUTHORIZATION')
  refuse(KafkaCode.CORRUPT_MESSAGE, 1)
  expect(cursor.error?.message).toContain('CORRUPT_MESSAGE')
})
