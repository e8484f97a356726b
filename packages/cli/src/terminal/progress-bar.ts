import { styleText } from 'node:util'
import { duration } from './format.ts'

const WIDTH = 24

/** A bar, the share done, and the time left at `perSecond`. */
export function progressBar(done: number, remaining: number, perSecond: number): string {
  const share = remaining <= 0 ? 1 : Math.max(0, done) / (Math.max(0, done) + remaining)
  const filled = Math.floor(share * WIDTH)
  const bar = styleText('green', '█'.repeat(filled), { stream: process.stderr }) + '░'.repeat(WIDTH - filled)
  const left = perSecond > 0 && remaining > 0 ? `, ${duration(Math.ceil(remaining / perSecond) * 1000)} left` : ''
  return `${bar} ${Math.floor(share * 100)}%${left}`
}
