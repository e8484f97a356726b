import { randomUUID } from 'node:crypto'
import { rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { repositoryRoot } from '../../src/paths.ts'
import { startNode } from '../../src/rig.ts'

export const mainFile = join(repositoryRoot, 'packages/cli/src/main.ts')

export const handlerFile = (name: string) => join(import.meta.dirname, 'handlers', `${name}.ts`)

/** The `scripted` handler stays in a record with this `value` until `open` is called. */
export function gate({ onTestFinished }) {
  const file = join(tmpdir(), `heddle-gate-${randomUUID()}`)
  onTestFinished(() => rm(file, { force: true }))
  return { value: `await ${file}`, open: () => writeFile(file, '') }
}

/** Starts the command. A concurrent test passes its context, with `env` added if it needs one. */
export function heddle(args: string[], scope: { onTestFinished; env? } = { onTestFinished }) {
  return startNode(mainFile, args, { test: scope, env: { HEDDLE_LOG_LEVEL: 'info', ...scope.env } })
}
