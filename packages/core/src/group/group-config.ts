import type { ClientConfig } from '../config/client-options.ts'

export type GroupConfig = Pick<ClientConfig, 'kafka' | 'log'> & { readonly groupId: string }
