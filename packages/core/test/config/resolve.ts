import { z } from 'zod'
import { clientOptionsShape, parseOptions, resolveClientConfig } from '../../src/config/client-options.ts'

const schema = z.strictObject(clientOptionsShape)

/** The configuration for `options`, with the warnings that it logged. */
export function resolve(options = {}) {
  const warnings = []
  const logger = { debug() {}, info() {}, warn: (_fields, message) => warnings.push(message), error() {} }
  return { ...resolveClientConfig(parseOptions(schema, { brokers: ['a:1'], logger, ...options })), warnings }
}

/** The message with which `options` are refused. */
export function refusal(options) {
  try {
    resolve(options)
  } catch (error) {
    if (error.code === 'HEDDLE_INVALID_OPTION') return error.message
    throw error
  }
  throw new Error('The options were accepted')
}
