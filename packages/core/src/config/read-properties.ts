import { z } from 'zod'
import { propertyAliases, reasonToIgnore } from './foreign-properties.ts'
import { type KafkaConfig, kafkaPropertiesShape } from './kafka-properties.ts'
import { invalidOption, parseOptions, suggest } from './parse-options.ts'
import { type SecurityProperties, securityPropertiesShape } from './security/security-properties.ts'

const schema = z.strictObject({ ...kafkaPropertiesShape, ...securityPropertiesShape })
const knownNames = Object.keys(schema.shape)

/** The `kafka` option: Kafka's own property names, with values as text or in their own type. */
export type KafkaProperties = z.input<typeof schema> & {
  [Alias in keyof typeof propertyAliases]?: z.input<typeof schema>[(typeof propertyAliases)[Alias]]
}

export interface ReadProperties {
  kafka: KafkaConfig
  security: SecurityProperties
  /** The names, in Java's spelling, that the user set. */
  given: Set<string>
  /** The reason for each property that has no effect. */
  ignored: Map<string, string>
}

/** Java's name for a property. */
export function canonicalName(name: string): string {
  return Object.hasOwn(propertyAliases, name) ? propertyAliases[name as keyof typeof propertyAliases] : name
}

/** Sorts the `kafka` option into what is honoured and what is ignored, and throws for the rest. */
export function readProperties(input: KafkaProperties): ReadProperties {
  const honoured = new Map<string, unknown>()
  const ignored = new Map<string, string>()
  for (const [spelling, value] of Object.entries(input)) {
    if (value === undefined) continue
    const name = canonicalName(spelling)
    if (honoured.has(name) && String(honoured.get(name)) !== String(value)) {
      throw invalidOption(`The property ${name} is set twice, under Java's name and librdkafka's, to different values.`)
    }
    const reason = knownNames.includes(name) ? undefined : reasonToIgnoreUnknown(name)
    if (reason === undefined) honoured.set(name, value)
    else ignored.set(name, reason)
  }

  const all = Object.entries(parseOptions(schema, Object.fromEntries(honoured), 'kafka'))
  const kafka = Object.fromEntries(all.filter(([name]) => name in kafkaPropertiesShape)) as KafkaConfig
  const security = Object.fromEntries(all.filter(([name]) => name in securityPropertiesShape)) as SecurityProperties
  const given = new Set(honoured.keys())
  for (const [name, reason] of ruledOutByProtocol(kafka)) if (given.has(name)) ignored.set(name, reason)
  return { kafka: withHeartbeat(kafka, given), security, given, ignored }
}

function reasonToIgnoreUnknown(name: string): string | undefined {
  const reason = reasonToIgnore(name)
  if (reason === undefined && /^(ssl|sasl|security|enable\.(ssl|sasl)|config\.providers)\b[\w.]*$/.test(name)) {
    const suggestion = suggest(name, knownNames)
    const hint =
      suggestion === undefined ? 'Remove it, or use the `tls` and `sasl` options.' : `Did you mean '${suggestion}'?`
    throw invalidOption(
      `Heddle cannot honour the security property '${name}', and will not connect without it. ${hint}`,
    )
  }
  return reason
}

function ruledOutByProtocol(kafka: KafkaConfig): [name: string, reason: string][] {
  if (kafka['group.protocol'] === 'classic') return [['group.remote.assignor', 'it needs group.protocol=consumer']]
  const names = ['heartbeat.interval.ms', 'partition.assignment.strategy']
  return names.map((name) => [name, 'the broker decides it under group.protocol=consumer'])
}

function withHeartbeat(kafka: KafkaConfig, given: ReadonlySet<string>): KafkaConfig {
  const { 'session.timeout.ms': session, 'heartbeat.interval.ms': heartbeat } = kafka
  if (!given.has('heartbeat.interval.ms')) {
    return { ...kafka, 'heartbeat.interval.ms': Math.min(heartbeat, Math.ceil(session / 3)) }
  }
  if (heartbeat >= session && kafka['group.protocol'] === 'classic') {
    throw invalidOption(`heartbeat.interval.ms (${heartbeat}) must be lower than session.timeout.ms (${session}).`)
  }
  return kafka
}
