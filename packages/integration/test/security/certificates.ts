import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { run } from '../../src/child.ts'

export const KEY_PASSWORD = 'key-hunter2'

/**
 * Fills `folder` with two authorities, `ca` and `other-ca`. The first signs `broker` (for the name localhost only) and
 * `client`; the second signs `stranger`. Each has a .crt and a .key, and the client also has Java's forms of them.
 */
export async function makeCertificates(folder: string): Promise<void> {
  const openssl = (line: string) => run('openssl', line.split(' '), { cwd: folder })
  const create = (name: string, more = '') =>
    openssl(
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.crt${more}`,
    )
  const signedBy = (ca: string) => ` -CA ${ca}.crt -CAkey ${ca}.key -addext basicConstraints=CA:FALSE`
  const concatenate = async (target: string, ...parts: string[]) =>
    writeFile(join(folder, target), await Promise.all(parts.map((part) => readFile(join(folder, part)))))

  await Promise.all([create('ca'), create('other-ca')])
  await Promise.all([
    create('broker', `${signedBy('ca')} -addext subjectAltName=DNS:localhost`),
    create('client', signedBy('ca')),
    create('stranger', signedBy('other-ca')),
  ])
  await openssl(`pkcs8 -topk8 -in client.key -out client-encrypted.key -passout pass:${KEY_PASSWORD}`)
  await openssl(`pkcs12 -export -inkey client.key -in client.crt -out client.p12 -passout pass:${KEY_PASSWORD}`)
  await concatenate('broker.pem', 'broker.key', 'broker.crt')
  await concatenate('client.pem', 'client-encrypted.key', 'client.crt')
}
