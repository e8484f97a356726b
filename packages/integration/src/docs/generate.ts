import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { repositoryRoot } from '../paths.ts'
import { generatedPages } from './pages.ts'

for (const [path, text] of Object.entries(generatedPages())) await writeFile(join(repositoryRoot, path), text)
