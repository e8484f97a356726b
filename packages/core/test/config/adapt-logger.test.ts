import { expect, test, vi } from 'vitest'
import { resolve } from './resolve.ts'

const everyLevel = (method) => ({ debug: method, info: method, warn: method, error: method })

test("a level that is a method, like bunyan's, is not passed on to threads, which could not clone it", () => {
  expect(resolve({ logger: { ...everyLevel(() => {}), level: () => 30 } }).log.level).toBeUndefined()
  expect(resolve({ logger: { ...everyLevel(() => {}), level: 'warn' } }).log.level).toBe('warn')
})

test('winston gets the message among the fields, since it ignores a second argument', () => {
  const write = vi.fn()
  resolve({ logger: { ...everyLevel(write), transports: [] } }).log.info({ partition: 1 }, 'Assigned')
  expect(write.mock.calls).toEqual([[{ partition: 1, message: 'Assigned' }]])
})

test('a logger that throws loses its lines, with one process warning', () => {
  using warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
  const { log } = resolve({
    logger: everyLevel(() => {
      throw new Error('no space left')
    }),
  })
  log.info({}, 'first')
  log.error({}, 'second')
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('no space left'))
})
