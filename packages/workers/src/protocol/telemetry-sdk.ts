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
  await Promise.allSettled([tracing?.forceFlush?.(), (metrics.getMeterProvider() as Provider).forceFlush?.()])
}
