import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { build } from 'tsdown'
import { repositoryRoot, toolsDirectory } from '../paths.ts'
import { openScratch } from './scratch.ts'

export interface MemberBuild extends AsyncDisposable {
  readonly main: string
  readonly compileCache: string
}

/** Bundles the member as the package is bundled. It starts much faster than from source, and a run starts hundreds. */
export async function buildMember(): Promise<MemberBuild> {
  await mkdir(toolsDirectory, { recursive: true })
  const scratch = await openScratch(join(toolsDirectory, 'member-'))
  const files = ['main', 'recorded', 'recorded-batches', 'counting']
  await build({
    cwd: repositoryRoot,
    entry: {
      ...Object.fromEntries(files.map((name) => [name, join(import.meta.dirname, 'member', `${name}.ts`)])),
      'heddle-thread': 'packages/workers/src/thread/heddle-thread.ts',
    },
    outDir: scratch.path,
    dts: false,
    logLevel: 'error',
  })
  return {
    main: join(scratch.path, 'main.js'),
    compileCache: join(toolsDirectory, 'compile-cache'),
    [Symbol.asyncDispose]: () => scratch[Symbol.asyncDispose](),
  }
}
