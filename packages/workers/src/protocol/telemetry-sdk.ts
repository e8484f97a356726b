import { metrics, trace } from '@opentelemetry/api'

interface Provider {
  getDelegate?(): Provider
  getDelegateTracer?(name: string): unknown
  forceFlush?(): Promise<void>
}

/** Whether a tracing SDK is registered in this thread. Without one the API hands out a proxy with nothing behind it. */
export function hasTracingSdk(): boolean {
  const provider = trace.getTracerProvider() as Provider
  return provider.getDelegateTracer === undefined || provider.getDelegateTracer('heddle') !== undefined
}

/** A thread is ended without the exit hooks that an SDK counts on. */
export async function flushTelemetry(): Promise<void> {
  const tracing = (trace.getTracerProvider() as Provider).getDelegate?.()
  const providers = [tracing, metrics.getMeterProvider() as Provider, logsProvider()]
  await Promise.allSettled(providers.map(async (provider) => provider?.forceFlush?.()))
}

/** The bundled API predates logs, so their provider is read from where API 1.10, or `api-logs` before it, keeps it. */
function logsProvider(): Provider | undefined {
  const registered = (key: string): unknown => Reflect.get(globalThis, Symbol.for(key))
  const api = registered('opentelemetry.js.api.1') as { logs?: Provider } | undefined
  const apiLogs = registered('io.opentelemetry.js.api.logs') as ((version: 1) => Provider) | undefined
  return api?.logs ?? apiLogs?.(1)
}
