import type { ClientConfig } from '../config/client-options.ts'

export type GroupConfig = Pick<ClientConfig, 'kafka' | 'log'> & { readonly groupId: string }

/** The pause after `failures` earlier failures in a row. */
export function backoffMs({ kafka }: GroupConfig, failures: number): number {
  return Math.min(kafka['retry.backoff.ms'] * 2 ** Math.min(failures, 30), kafka['retry.backoff.max.ms'])
}
