import { malformed, type WireReader, type WireWriter } from './wire.ts'

interface Codec<T> {
  read(reader: WireReader): T
  write(writer: WireWriter, value: T): void
  /** What a version without the field reads as, and what is written when the field is left out. */
  absent(): T
}

/** A field of a Kafka message, described once for all versions. */
export class Field<T> {
  readonly #codec: Codec<T>
  readonly #first: number
  readonly #last: number

  constructor(codec: Codec<T>, first = 0, last = Number.POSITIVE_INFINITY) {
    this.#codec = codec
    this.#first = first
    this.#last = last
  }

  since(version: number): Field<T> {
    return new Field(this.#codec, version, this.#last)
  }

  until(version: number): Field<T> {
    return new Field(this.#codec, this.#first, version)
  }

  or(value: T): Field<T> {
    return new Field({ ...this.#codec, absent: () => value }, this.#first, this.#last)
  }

  absent(): T {
    return this.#codec.absent()
  }

  read(reader: WireReader): T {
    return this.#isIn(reader.version) ? this.#codec.read(reader) : this.absent()
  }

  write(writer: WireWriter, value: Sparse<T> | undefined): void {
    if (this.#isIn(writer.version)) this.#codec.write(writer, value === undefined ? this.absent() : (value as T))
  }

  #isIn(version: number): boolean {
    return version >= this.#first && version <= this.#last
  }
}

/** A message in which any field may be left to its default. */
export type Sparse<T> = T extends Uint8Array
  ? T
  : T extends (infer Item)[]
    ? Sparse<Item>[]
    : T extends object
      ? { [Name in keyof T]?: Sparse<T[Name]> }
      : T

// biome-ignore lint/suspicious/noExplicitAny: a field both takes and gives its type, so `unknown` would match none
export type Shape = Record<string, Field<any>>
export type ValueOf<S extends Shape> = { [Name in keyof S]: ReturnType<S[Name]['absent']> }

function fixed<T>(
  size: number,
  zero: T,
  get: (bytes: Buffer, at: number) => T,
  set: (bytes: Buffer, at: number, value: T) => void,
): Field<T> {
  return new Field({
    read: (reader) => get(reader.bytes, reader.advance(size)),
    write: (writer, value) => writer.fixed(size, (page, at) => set(page, at, value)),
    absent: () => zero,
  })
}

function integer(size: number): Field<number> {
  return fixed(
    size,
    0,
    (bytes, at) => bytes.readIntBE(at, size),
    (bytes, at, value) => bytes.writeIntBE(value, at, size),
  )
}

export const int8 = integer(1)
export const int16 = integer(2)
export const int32 = integer(4)
export const int64 = fixed<bigint>(
  8,
  0n,
  (bytes, at) => bytes.readBigInt64BE(at),
  (bytes, at, value) => bytes.writeBigInt64BE(value, at),
)
export const boolean = fixed<boolean>(
  1,
  false,
  (bytes, at) => bytes[at] !== 0,
  (bytes, at, value) => bytes.writeUInt8(Number(value), at),
)

export const NO_UUID = '0'.repeat(32)

/** As 32 hex digits. */
export const uuid = fixed(
  16,
  NO_UUID,
  (bytes, at) => bytes.toString('hex', at, at + 16),
  (bytes, at, value) => bytes.write(value, at, 16, 'hex'),
)

function nullableRun<T>(width: 2 | 4, decode: (bytes: Buffer) => T, encode: (value: T) => Uint8Array): Field<T | null> {
  return new Field<T | null>({
    read(reader) {
      const length = reader.length(width)
      // Kafka's limit for strings holds in flexible versions too, so that any version can give them back.
      if (width === 2 && length > 0x7fff) throw malformed('a string is longer than 32767 bytes')
      return length < 0 ? null : decode(reader.take(length))
    },
    write(writer, value) {
      const bytes = value === null ? null : encode(value)
      writer.length(bytes?.length ?? -1, width)
      if (bytes) writer.raw(bytes)
    },
    absent: () => null,
  })
}

/** Some clients send null where the protocol allows none; it reads as empty. */
function required<T>(field: Field<T | null>, empty: () => T): Field<T> {
  return new Field<T>({
    read: (reader) => field.read(reader) ?? empty(),
    write: (writer, value) => field.write(writer, value as Sparse<T>),
    absent: empty,
  })
}

export const nullableString = nullableRun<string>(
  2,
  (bytes) => bytes.toString(),
  (text) => Buffer.from(text),
)
export const string = required(nullableString, () => '')
export const bytes = required(
  nullableRun<Buffer>(
    4,
    (run) => run,
    (run) => run,
  ),
  (): Buffer => Buffer.alloc(0),
)

export function nullableArray<T>(item: Field<T>): Field<T[] | null> {
  return new Field<T[] | null>({
    read(reader) {
      const length = reader.length(4)
      if (length < 0) return null
      reader.countElements(length)
      const items: T[] = []
      while (items.length < length) items.push(item.read(reader))
      return items
    },
    write(writer, items) {
      writer.length(items?.length ?? -1, 4)
      for (const value of items ?? []) item.write(writer, value as Sparse<T>)
    },
    absent: () => null,
  })
}

export function array<T>(item: Field<T>): Field<T[]> {
  return required(nullableArray(item), (): T[] => [])
}

export function struct<S extends Shape>(shape: S): Field<ValueOf<S>> {
  const fields = Object.entries(shape)
  const build = (value: (field: Shape[string]) => unknown): ValueOf<S> =>
    Object.fromEntries(fields.map(([name, field]) => [name, value(field)])) as ValueOf<S>
  return new Field({
    read(reader) {
      const value = build((field) => field.read(reader))
      reader.skipTags()
      return value
    },
    write(writer, value) {
      for (const [name, field] of fields) field.write(writer, value[name])
      writer.noTags()
    },
    absent: () => build((field) => field.absent()),
  })
}

/** An array of structures. */
export function list<S extends Shape>(shape: S): Field<ValueOf<S>[]> {
  return array(struct(shape))
}
