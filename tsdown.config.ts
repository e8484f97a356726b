import license from 'rollup-plugin-license'
import { defineConfig } from 'tsdown'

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
  // memory that loading Heddle takes, for clients that never run. OpenTelemetry's API is bundled at an older version,
  // since a copy sees only the SDKs that were registered through its own version or a later one.
  deps: {
    onlyBundle: [/^@platformatic\/(kafka|dynamic-buffer)$/, '@opentelemetry/api', 'debug', 'ms', 'fastq', 'reusify'],
    dts: { neverBundle: ['@platformatic/kafka'] },
  },
  treeshake: {
    moduleSideEffects: (id) => (id.includes('@platformatic') ? false : undefined),
    manualPureFunctions: ['createAPI'],
  },
  plugins: [license({ thirdParty: { output: `${outDir}/THIRD-PARTY-LICENSES.txt` } })],
}))
