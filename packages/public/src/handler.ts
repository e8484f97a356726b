export * from '@heddle/workers/handler/index'
