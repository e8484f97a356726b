import { invalidOption } from '@heddle/core/config/parse-options'
import { canonicalName, readProperties } from '@heddle/core/config/read-properties'
import { readConfigFile, type UncheckedOptions } from './config-file.ts'

/** The flags of every command that talks to a cluster. */
export interface ConnectionFlags {
  brokers?: string[]
  group?: string
  config?: string
  property?: string[]
}

/** Joins the sources of options. A flag overrides `-X`, and `-X` overrides the `--config` file. */
export async function gatherOptions(flags: ConnectionFlags): Promise<UncheckedOptions> {
  const { brokers, groupId, kafka, ...others } = flags.config === undefined ? {} : await readConfigFile(flags.config)
  const overrides = new Map<string, unknown>(flags.property?.map(parseProperty))
  if (flags.brokers) overrides.set('bootstrap.servers', flags.brokers)
  if (flags.group !== undefined) overrides.set('group.id', flags.group)
  const kept = Object.entries(kafka ?? {}).filter(([name]) => !overrides.has(canonicalName(name)))
  const options = {
    ...others,
    ...(brokers !== undefined && !overrides.has('bootstrap.servers') && { brokers }),
    ...(groupId !== undefined && !overrides.has('group.id') && { groupId }),
    kafka: Object.fromEntries([...kept, ...overrides]),
  }
  if (!('brokers' in options) && !Object.keys(options.kafka).map(canonicalName).includes('bootstrap.servers')) {
    // A misspelt name may be the cause, and then its suggestion is the better message.
    readProperties(options.kafka)
    throw invalidOption(
      'No broker is given. Pass --brokers, or set bootstrap.servers or `brokers` in the --config file.',
    )
  }
  return options
}

function parseProperty(assignment: string): [name: string, value: string] {
  const equals = assignment.indexOf('=')
  if (equals < 1) throw invalidOption('-X takes a Kafka property as name=value.')
  return [canonicalName(assignment.slice(0, equals).trim()), assignment.slice(equals + 1)]
}
