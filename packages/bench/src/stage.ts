import { existsSync, globSync, readFileSync } from 'node:fs'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { stripTypeScriptTypes } from 'node:module'
import { delimiter, dirname, join } from 'node:path'
import { run } from '@heddle/integration/child'
import { kafkaClasspath, mavenClasspath } from '@heddle/integration/kafka/java'
import { pack } from '@heddle/integration/packaging/pack'
import { repositoryRoot, toolsDirectory } from '@heddle/integration/paths'

export const benchDirectory: string = join(toolsDirectory, 'bench')
export const contestantSources: string = join(import.meta.dirname, '../contestants')

/** An application like a user's, where the contestants run: the peers and the packed Heddle are installed here. */
export const stage: string = join(benchDirectory, 'stage')

/** Ahead, like the Java peers, or each thread would load Node's TypeScript compiler and be charged for it. */
async function compileContestants(): Promise<void> {
  await mkdir(stage, { recursive: true })
  for (const file of globSync('*.ts', { cwd: contestantSources })) {
    const code = stripTypeScriptTypes(await readFile(join(contestantSources, file), 'utf8'))
    await writeFile(join(stage, file.replace(/ts$/, 'js')), code.replaceAll(".ts'", ".js'"))
  }
}

export async function prepareStage({ build }: { build: boolean }): Promise<void> {
  await compileContestants()
  // Heddle's dependencies are installed as the stage's own, so that a new build costs an unpacking and no install.
  const [peers, heddle] = [contestantSources, repositoryRoot].map((folder) =>
    JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')),
  )
  const manifest = JSON.stringify({ ...peers, dependencies: { ...heddle.dependencies, ...peers.dependencies } })
  const stamp = join(stage, 'node_modules/.installed')
  const installed = join(stage, 'node_modules/heddle')
  if (!existsSync(stamp) || (await readFile(stamp, 'utf8')) !== manifest) {
    console.error('Installing the peers')
    await writeFile(join(stage, 'package.json'), manifest)
    await run('npm', ['install', '--no-audit', '--no-fund', '--ignore-scripts'], { cwd: stage })
    await writeFile(stamp, manifest)
  }
  if (!build) return
  const tarball = await pack(benchDirectory)
  await rm(installed, { recursive: true, force: true })
  await mkdir(installed)
  await run('tar', ['-xzf', tarball, '--strip-components=1', '-C', installed])
}

/** Puts the newest installed JDK first on the PATH, for the broker and the Java peers. */
export function useNewestJdk(): void {
  const homes = [
    '/usr/lib/jvm/*',
    '/Library/Java/JavaVirtualMachines/*/Contents/Home',
    process.env.JAVA_HOME ?? [],
  ].flat()
  const major = (javac: string): number =>
    Number(/JAVA_VERSION="(\d+)/.exec(readFileSync(join(javac, '../../release'), 'utf8'))?.[1])
  const [newest] = globSync(homes.map((home) => `${home}/bin/javac`)).sort((a, b) => major(b) - major(a))
  if (newest) process.env.PATH = dirname(newest) + delimiter + process.env.PATH
}

const parallelConsumerJars = (): Promise<string> =>
  mavenClasspath([
    'io.confluent.parallelconsumer:parallel-consumer-core:0.5.3.3',
    'com.fasterxml.jackson.core:jackson-databind:2.21.7',
    'org.slf4j:slf4j-simple:2.0.17',
  ])

const compiled = new Map<string, Promise<string>>()

/** Compiles a class ahead, so that the compiler's time and memory are not counted against it, and returns its `java` arguments. */
export async function javaArguments(mainClass: string): Promise<string[]> {
  const compile = async (): Promise<string> => {
    const jars = await (mainClass === 'ParallelConsumerPeer' ? parallelConsumerJars() : kafkaClasspath())
    const [sources, classes] = [join(contestantSources, 'java'), join(benchDirectory, 'classes', mainClass)]
    await run('javac', [
      '-proc:none',
      '-encoding',
      'UTF-8',
      '-cp',
      jars,
      '-sourcepath',
      sources,
      '-d',
      classes,
      join(sources, `${mainClass}.java`),
    ])
    return classes + delimiter + jars
  }
  if (!compiled.has(mainClass)) compiled.set(mainClass, compile())
  return ['-Dorg.slf4j.simpleLogger.defaultLogLevel=error', '-cp', await compiled.get(mainClass)!, mainClass]
}

export async function runFiller(job: object): Promise<string> {
  return run('java', [...(await javaArguments('Fill')), JSON.stringify(job)])
}
