import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { Child, run } from '../../src/child.ts'
import { freePort } from '../../src/free-port.ts'
import { QUICK_START_FLAGS } from '../../src/kafka/java.ts'
import { toolsDirectory } from '../../src/paths.ts'

const NAME = 'apicurio-registry-app'
const VERSION = '2.3.1.Final'

async function install(): Promise<string> {
  const directory = join(toolsDirectory, `${NAME}-${VERSION}`)
  if (!existsSync(directory)) {
    await mkdir(toolsDirectory, { recursive: true })
    const cwd = await mkdtemp(`${directory}.partial-`)
    const artifact = `-Dartifact=io.apicurio:${NAME}:${VERSION}:tar.gz:all`
    const archive = `${NAME}-${VERSION}-all.tar.gz`
    await run('mvn', ['-q', '-B', 'dependency:copy', artifact, '-DoutputDirectory=.'], { cwd })
    await run('tar', ['xzf', archive], { cwd })
    await rm(join(cwd, archive))
    await rename(cwd, directory)
  }
  return join(directory, `${NAME}-${VERSION}-runner.jar`)
}

/** Apicurio Registry, in memory. `url` is its Confluent-compatible API. */
export async function startApicurio() {
  const port = await freePort()
  const listen = ['-Dquarkus.http.host=127.0.0.1', `-Dquarkus.http.port=${port}`]
  const jvm = new Child('java', [...QUICK_START_FLAGS, ...listen, '-jar', await install()])
  await jvm.waitFor('Listening on', 90_000)
  const url = `http://127.0.0.1:${port}/apis/ccompat/v6`
  return {
    url,
    stop: () => jvm.kill(),
    /** `references` maps the name that the schema uses to a subject. Returns the schema's id. */
    async register(
      subject: string,
      schemaType: string,
      schema: string | object,
      references: Record<string, string> = {},
    ) {
      const response = await fetch(`${url}/subjects/${subject}/versions`, {
        method: 'POST',
        headers: { 'content-type': 'application/vnd.schemaregistry.v1+json' },
        body: JSON.stringify({
          schemaType,
          schema: typeof schema === 'string' ? schema : JSON.stringify(schema),
          references: Object.entries(references).map(([name, used]) => ({ name, subject: used, version: 1 })),
        }),
      })
      if (!response.ok) throw new Error(await response.text())
      return ((await response.json()) as { id: number }).id
    },
  }
}
