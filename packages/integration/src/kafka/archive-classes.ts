import { rename, rm } from 'node:fs/promises'
import { startKafka } from './cluster.ts'
import { classArchive, startJava } from './java.ts'

/** Archives the classes that a broker loads, unless this JVM has done so before. That halves the CPU of later starts. */
export async function archiveClasses(version: string): Promise<void> {
  const archive = classArchive(version)
  const check = await startJava('-version', [], {
    version,
    jvmArgs: ['-Xshare:on', `-XX:SharedArchiveFile=${archive}`],
  })
  if ((await check.exited).code === 0) return
  await rm(archive, { force: true })
  const partial = `${archive}.partial-${process.pid}`
  const kafka = await startKafka({ version, jvmArgs: [`-XX:ArchiveClassesAtExit=${partial}`] })
  await kafka.stop('SIGTERM')
  await rename(partial, archive)
}
