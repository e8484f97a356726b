import license from 'rollup-plugin-license'
import { defineConfig, type Rolldown } from 'tsdown'

const NO_AJV = '\0no-ajv'

/** As it loads, the network client compiles validators that only its own consumer and producer call. They are left out. */
const withoutValidators: Rolldown.Plugin = {
  name: 'without-validators',
  resolveId: {
    order: 'pre',
    handler: (id, importer) => (id === 'ajv/dist/2020.js' && importer?.includes('@platformatic') ? NO_AJV : undefined),
  },
  load: (id) => (id === NO_AJV ? 'export class Ajv2020 { addKeyword() {} compile() {} }' : undefined),
}

// Everything lands flat in dist/ as .js: code that starts a thread looks for the thread's file beside its own.
export default defineConfig(({ outDir = 'dist' }) => ({
  entry: {
    index: 'packages/public/src/index.ts',
    handler: 'packages/public/src/handler.ts',
    testing: 'packages/public/src/testing.ts',
    bin: 'packages/public/src/bin.ts',
    'heddle-thread': 'packages/workers/src/thread/heddle-thread.ts',
    'heddle-demo-handler': 'packages/cli/src/demo/heddle-demo-handler.ts',
  },
  fixedExtension: false,
  dts: { entry: 'packages/public/src/{index,handler,testing}.ts' },

  // The network client is bundled, with only the parts that Heddle calls. Imported whole, it doubles the time and the
  // memory that loading Heddle takes, for clients that never run.
  deps: {
    onlyBundle: [/^@platformatic\/(kafka|dynamic-buffer)$/, 'debug', 'ms', 'fastq', 'reusify'],
    dts: { neverBundle: ['@platformatic/kafka'] },
  },
  treeshake: {
    moduleSideEffects: (id) => (id.includes('@platformatic') ? false : undefined),
    manualPureFunctions: ['createAPI'],
  },
  plugins: [withoutValidators, license({ thirdParty: { output: `${outDir}/THIRD-PARTY-LICENSES.txt` } })],
}))
