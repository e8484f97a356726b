export { type StatusServer, type StatusServerOptions, serveStatus } from '@heddle/cli/status/serve-status'
export * from '@heddle/core'
export * from '@heddle/workers'
export * from '@heddle/workers/handler/index'
