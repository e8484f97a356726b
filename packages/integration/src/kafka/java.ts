import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Child, type ChildOptions, run } from '../child.ts'
import { toolsDirectory } from '../paths.ts'

/** Kafka's clients and tools are always of this version, whichever the broker is. */
export const NEWEST_VERSION = '4.4.0'

export const DEFAULT_KAFKA_VERSION: string = process.env.HEDDLE_KAFKA_VERSION ?? NEWEST_VERSION

/** Trades top speed for a quick start and little CPU. */
export const QUICK_START_FLAGS: readonly string[] = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData']

/** Where `archiveClasses` keeps a version's classes, parsed and verified. */
export function classArchive(version: string = NEWEST_VERSION): string {
  return join(toolsDirectory, `kafka-${version}.jsa`)
}

/** `QUICK_START_FLAGS`, and the archive of Kafka's classes if there is one. A JVM that cannot use it would say so on stdout. */
export function kafkaQuickStartFlags(version?: string): readonly string[] {
  const archive = classArchive(version)
  return [...QUICK_START_FLAGS, ...(existsSync(archive) ? [`-XX:SharedArchiveFile=${archive}`, '-Xlog:cds*=off'] : [])]
}

export interface JavaOptions extends ChildOptions {
  /** The Kafka version whose jars form the class path. */
  version?: string
  jvmArgs?: readonly string[]
}

/** Names the programs that Apache Kafka needs and this machine lacks. */
export async function missingKafkaTools(): Promise<string[]> {
  const found = await run('sh', [
    '-c',
    'java -version >/dev/null && echo Java; command -v mvn >/dev/null && echo Maven; true',
  ])
  return ['Java', 'Maven'].filter((tool) => !found.includes(tool))
}

/** Downloads `group:artifact:version` coordinates and their dependencies once, and returns their class path. */
export async function mavenClasspath(coordinates: readonly string[]): Promise<string> {
  const digest = createHash('sha256').update(coordinates.join()).digest('hex').slice(0, 8)
  const directory = join(toolsDirectory, 'jars', `${coordinates[0]!.split(':').slice(1).join('-')}-${digest}`)
  if (!existsSync(directory)) await download(coordinates, directory)
  return join(directory, '*')
}

async function download(coordinates: readonly string[], directory: string): Promise<void> {
  await mkdir(join(directory, '..'), { recursive: true })
  const staging = await mkdtemp(`${directory}.partial-`)
  const dependencies = coordinates.map((coordinate) => {
    const [group, artifact, version] = coordinate.split(':')
    return `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`
  })
  const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>heddle</groupId><artifactId>jars</artifactId>
    <version>0</version><dependencies>${dependencies.join('')}</dependencies></project>`
  try {
    await writeFile(join(staging, 'pom.xml'), pom)
    await run('mvn', ['-q', '-B', 'dependency:copy-dependencies', '-DoutputDirectory=jars'], { cwd: staging })
    await rename(join(staging, 'jars'), directory)
  } catch (error) {
    if (!existsSync(directory)) throw error // otherwise another process got there first
  } finally {
    await rm(staging, { recursive: true, force: true })
  }
}

export function kafkaClasspath(version: string = NEWEST_VERSION): Promise<string> {
  return mavenClasspath([
    `org.apache.kafka:kafka_2.13:${version}`,
    `org.apache.kafka:kafka-tools:${version}`,
    'org.slf4j:slf4j-api:2.0.20',
    'org.slf4j:slf4j-simple:2.0.20',
  ])
}

/** Starts a class from Kafka's jars, or a `.java` file that uses them. Its log goes to stderr. */
export async function startJava(
  mainClass: string,
  args: readonly string[] = [],
  { version, jvmArgs = kafkaQuickStartFlags(version), ...options }: JavaOptions = {},
): Promise<Child> {
  const logging = ['-Dorg.slf4j.simpleLogger.defaultLogLevel=warn']
  return new Child('java', [...logging, ...jvmArgs, '-cp', await kafkaClasspath(version), mainClass, ...args], options)
}

/** Runs a tool such as `org.apache.kafka.tools.TopicCommand` to its end and returns its stdout. */
export async function runJava(
  mainClass: string,
  args: readonly string[] = [],
  options: JavaOptions = {},
): Promise<string> {
  return (await startJava(mainClass, args, { input: '', ...options })).output()
}
