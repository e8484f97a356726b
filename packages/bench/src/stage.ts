import { existsSync, globSync, readFileSync } from 'node:fs'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { stripTypeScriptTypes } from 'node:module'
import { delimiter, join } from 'node:path'
import { run } from '@heddle/integration/child'
import { mavenClasspath, NEWEST_VERSION } from '@heddle/integration/kafka/java'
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

const javaJars = (mainClass: string): Promise<string> =>
  mavenClasspath([
    mainClass === 'ParallelConsumerPeer'
      ? 'io.confluent.parallelconsumer:parallel-consumer-core:0.5.3.3'
      : `org.apache.kafka:kafka-clients:${NEWEST_VERSION}`,
    'tools.jackson.core:jackson-databind:3.3.0',
    'org.slf4j:slf4j-api:2.0.20',
    'org.slf4j:slf4j-simple:2.0.20',
  ])

const compiled = new Map<string, Promise<string>>()

/** Compiles a class ahead, so that the compiler's time and memory are not counted against it, and returns its `java` arguments. */
export async function javaArguments(mainClass: string): Promise<string[]> {
  const compile = async (): Promise<string> => {
    const jars = await javaJars(mainClass)
    const [sources, classes] = [join(contestantSources, 'java'), join(benchDirectory, 'classes', mainClass)]
    await run('javac', [
      '--release',
      '25',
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
  const classpath = await compiled.getOrInsertComputed(mainClass, compile)
  return ['-Dorg.slf4j.simpleLogger.defaultLogLevel=error', '-cp', classpath, mainClass]
}

export async function runFiller(job: object): Promise<string> {
  return run('java', [...(await javaArguments('Fill')), JSON.stringify(job)])
}
