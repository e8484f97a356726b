import { join } from 'node:path'

export const repositoryRoot: string = join(import.meta.dirname, '../../..')

/** Ignored by git: downloaded tools, jars and the benchmark's data. */
export const toolsDirectory: string = join(repositoryRoot, '.tools')
