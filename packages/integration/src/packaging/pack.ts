import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { run } from '../child.ts'
import { repositoryRoot, toolsDirectory } from '../paths.ts'

/** Builds the package as `npm publish` would, and returns the tarball's path. */
export async function pack(destination: string = toolsDirectory): Promise<string> {
  await mkdir(destination, { recursive: true })
  const output = await run('npm', ['pack', '--loglevel=warn', '--pack-destination', destination], {
    cwd: repositoryRoot,
  })
  return join(destination, output.trim().split('\n').at(-1)!)
}
