import { mkdir, mkdtemp, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { build, type InlineConfig } from 'tsdown'
import { repositoryRoot, toolsDirectory } from '../paths.ts'

export interface MemberBuild extends AsyncDisposable {
  readonly main: string
  readonly compileCache: string
}

/** Leaves out Platformatic's clients, which Heddle never calls, and which take half of a member's start to load. */
const LEAN: InlineConfig = {
  deps: { alwaysBundle: [/^(@platformatic\/kafka|ajv|zod)(\/|$)/] },
  treeshake: { moduleSideEffects: (id) => (id.includes('/@platformatic/kafka/') ? false : undefined) },
}

/**
 * Bundles the member as the package is bundled. It starts much faster than from source, and a run starts hundreds.
 * A `lean` one starts faster still, but takes less memory than a user's process, so it is not for measurements.
 */
export async function buildMember({ lean = false }: { lean?: boolean } = {}): Promise<MemberBuild> {
  await mkdir(toolsDirectory, { recursive: true })
  const outDir = await mkdtemp(join(toolsDirectory, 'member-'))
  const files = ['main', 'recorded', 'recorded-batches', 'counting']
  await build({
    config: false,
    cwd: repositoryRoot,
    entry: {
      ...Object.fromEntries(files.map((name) => [name, join(import.meta.dirname, 'member', `${name}.ts`)])),
      'heddle-thread': 'packages/workers/src/thread/heddle-thread.ts',
    },
    outDir,
    fixedExtension: false,
    dts: false,
    logLevel: 'error',
    ...(lean && LEAN),
  })
  return {
    main: join(outDir, 'main.js'),
    compileCache: join(toolsDirectory, 'compile-cache'),
    [Symbol.asyncDispose]: () => rm(outDir, { recursive: true, force: true }),
  }
}
