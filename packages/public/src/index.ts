export * from '@heddle/core'
