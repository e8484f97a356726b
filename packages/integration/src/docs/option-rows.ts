import { z } from 'zod'

export type Shape = Readonly<Record<string, z.ZodType>>

export interface OptionRow {
  readonly name: string
  /** Empty where the definition does not spell it out, as for a function. */
  readonly type: string
  readonly fallback: string
  readonly description: string
}

/** A row for each option, followed by rows for its own fields, such as `retry.maxAttempts`. */
export function optionRows(shape: Shape, prefix = ''): OptionRow[] {
  return Object.entries(shape).flatMap(([key, schema]) => {
    const name = prefix + key
    const fields = alternatives(schema).flatMap((each) =>
      each instanceof z.ZodObject ? optionRows(each.shape, `${name}.`) : [],
    )
    const description = layers(schema).find((layer) => layer.description)?.description ?? ''
    const types = new Set(alternatives(schema).map(typeName))
    const type = types.has('') ? '' : [...types].join(', ')
    return [{ name, type, fallback: fields.length > 0 ? '' : defaultOf(schema), description }, ...fields]
  })
}

/** The schema, then each one that it wraps. */
function layers(schema: z.ZodType): z.ZodType[] {
  const wraps = [z.ZodOptional, z.ZodDefault, z.ZodPrefault, z.ZodReadonly, z.ZodNullable].some(
    (kind) => schema instanceof kind,
  )
  return wraps ? [schema, ...layers((schema as z.ZodOptional<z.ZodType>).unwrap())] : [schema]
}

function alternatives(schema: z.ZodType): z.ZodType[] {
  const inner = layers(schema).at(-1)!
  return inner instanceof z.ZodUnion ? (inner.options as z.ZodType[]).flatMap(alternatives) : [inner]
}

function typeName(schema: z.ZodType): string {
  if (schema instanceof z.ZodEnum) return schema.options.map(code).join(', ')
  if (schema instanceof z.ZodLiteral) return [...schema.values].map(code).join(', ')
  if (schema instanceof z.ZodArray) return 'list'
  if (schema instanceof z.ZodDate) return 'Date'
  return ['string', 'number', 'boolean', 'object'].includes(schema.type) ? schema.type : ''
}

function defaultOf(schema: z.ZodType): string {
  const { success, data } = schema.safeParse(undefined)
  if (!success) return 'required'
  const values = [data].flat()
  return values.every((value) => ['string', 'number', 'boolean'].includes(typeof value))
    ? values.map(code).join(', ')
    : ''
}

function code(value: unknown): string {
  if (typeof value === 'number' && value >= 2 ** 20 && value % 2 ** 20 === 0) return `${value / 2 ** 20} MiB`
  return `\`${value}\``
}
