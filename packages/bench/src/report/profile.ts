import { readdirSync, readFileSync } from 'node:fs'
import type { Profiler } from 'node:inspector'
import { basename, join } from 'node:path'

/** The functions with the most time of their own, for each thread's profile in the directory. */
export function summarizeProfiles(directory: string): string {
  const summaries = readdirSync(directory).map((file) => {
    const { nodes, samples = [] }: Profiler.Profile = JSON.parse(readFileSync(join(directory, file), 'utf8'))
    const places = new Map(
      nodes.map(({ id, callFrame: at }) => [
        id,
        `${at.functionName || '(anonymous)'} ${basename(at.url)}:${at.lineNumber + 1}`,
      ]),
    )
    const busiest = [...Map.groupBy(samples, (id) => places.get(id)!)]
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, 20)
    const lines = busiest.map(
      ([place, hits]) => `${((100 * hits.length) / samples.length).toFixed(1).padStart(6)}%  ${place}`,
    )
    return [join(directory, file), ...lines].join('\n')
  })
  return summaries.join('\n\n')
}
