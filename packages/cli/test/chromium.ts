import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'

export const chromiumPath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find((path) => existsSync(path))

export function launchChromium() {
  if (chromiumPath === undefined) throw new Error('The status page tests need chromium on the PATH')
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] })
}
