import { z } from 'zod'

// A properties file holds only text, so each type here also accepts its own spelling as text.

const int32Max = 2 ** 31 - 1

export function integer(min: number): z.ZodType<number, number | string> {
  const error = `expected a whole number from ${min} to ${int32Max}`
  return z
    .custom<number | string>()
    .transform((value) => (typeof value === 'string' && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value))
    .pipe(z.int({ error }).min(min, { error }).max(int32Max, { error }))
}

export function flag(): z.ZodType<boolean, boolean | string> {
  return z
    .custom<boolean | string>()
    .transform((value) => String(value).trim())
    .pipe(z.stringbool({ truthy: ['true'], falsy: ['false'], error: 'expected true or false' }))
}

export function text(): z.ZodType<string, string> {
  return z.string().trim()
}

/** Like `text`, but a line such as `client.rack=` counts as not set. */
export function optionalText(): z.ZodType<string | undefined, string> {
  return text().transform((value) => value || undefined)
}

/** One of `values`, in any case. */
export function choice<const Values extends readonly [string, ...string[]]>(
  values: Values,
): z.ZodType<Values[number], Values[number] | (string & {})> {
  return z
    .string()
    .transform((given) => values.find((value) => value.toLowerCase() === given.trim().toLowerCase()) ?? given)
    .pipe(z.enum(values))
}

export function splitList(list: string): string[] {
  return list.split(/[,\s]+/).filter((item) => item !== '')
}
