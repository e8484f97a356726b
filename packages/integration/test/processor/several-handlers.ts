import { defineHandler } from 'heddle/handler'

export const copyTo = (topic) =>
  defineHandler(import.meta.url, { handle: (_record, { emit }) => emit({ topic, value: topic }) })

export default copyTo('first')
if (globalThis.breakOff) throw new Error('broken off')
export const second = copyTo('second')
export const [, looped] = ['third', 'fourth'].map(copyTo)
