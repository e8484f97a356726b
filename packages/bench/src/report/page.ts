import { existsSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { repositoryRoot } from '@heddle/integration/paths'
import { renderChart } from './chart.ts'
import type { Results } from './results.ts'
import { renderTables } from './tables.ts'

const [BEGIN, END] = ['<!-- figures: written by ./dev bench --render -->', '<!-- end of figures -->']

/** Writes the chart, and replaces the marked part of the performance page, or adds it at the end. */
export async function renderPage(results: Results): Promise<string> {
  const file = join(repositoryRoot, 'docs/performance.md')
  const page = existsSync(file) ? await readFile(file, 'utf8') : '# Performance\n'
  const [before = '', after = '\n'] = page.includes(BEGIN) ? [page.split(BEGIN)[0], page.split(END)[1]] : [`${page}\n`]
  const figures = ['![Records per second of Heddle and other Kafka clients](performance.svg)', renderTables(results)]
  await writeFile(file, before + [BEGIN, ...figures, END].join('\n\n') + after)
  await writeFile(join(repositoryRoot, 'docs/performance.svg'), renderChart(results))
  return file
}
