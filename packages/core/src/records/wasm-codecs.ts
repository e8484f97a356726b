import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

type Operation = `${'lz4' | 'snappy'}_${'compress' | 'decompress'}`

/** Each operation returns its output's address and length, in the two halves of 64 bits. */
interface Codecs extends Record<Operation, (address: number, length: number) => bigint> {
  readonly memory: { readonly buffer: ArrayBuffer }
  alloc(length: number): number
  dealloc(address: number, length: number): void
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object
  Instance: new (module: object) => { exports: Codecs }
}

/** An instance's memory never shrinks, so one that a huge batch has grown is dropped too. */
const MAX_KEPT_BYTES = 32 * 2 ** 20

let compiled: object | undefined
let codecs: Codecs | undefined

/**
 * Runs the lz4 and snappy of `@platformatic/wasm-utils`, which on 64 KB of JSON are four and 1.5 times as fast as the
 * native bindings. Its own wrapper keeps one instance for ever, and each malformed input leaks some of that instance's
 * stack until nothing works. So an instance that has failed is dropped here.
 */
export function runWasmCodec(operation: Operation, input: Buffer): Buffer {
  const instance = codecs ?? instantiate()
  codecs = undefined
  const { memory, alloc, dealloc } = instance
  const inputAt = alloc(input.length)
  // From shared memory, `set` is ten times slower.
  input.copy(new Uint8Array(memory.buffer, inputAt, input.length))
  const output = instance[operation](inputAt, input.length)
  const [outputAt, length] = [Number(output >> 32n), Number(output & 0xffffffffn)]
  const bytes = Buffer.from(new Uint8Array(memory.buffer, outputAt, length))
  dealloc(outputAt, length)
  dealloc(inputAt, input.length)
  if (memory.buffer.byteLength <= MAX_KEPT_BYTES) codecs = instance
  return bytes
}

function instantiate(): Codecs {
  const wrapper = createRequire(import.meta.url).resolve('@platformatic/wasm-utils')
  compiled ??= new WebAssembly.Module(readFileSync(join(wrapper, '../native.wasm')))
  return new WebAssembly.Instance(compiled).exports
}
