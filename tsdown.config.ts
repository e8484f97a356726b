import { defineConfig } from 'tsdown'

// Everything lands flat in dist/ as .js: code that starts a thread looks for the thread's file beside its own.
export default defineConfig({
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
  deps: { onlyBundle: [] },
  // Or the types keep a bare import of the network client, whose own types need skipLibCheck.
  treeshake: { moduleSideEffects: (id) => (id === '@platformatic/kafka' ? false : undefined) },
})
