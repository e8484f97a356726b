// What a user's preload module does: registers the real SDK, which exports over OTLP to the endpoint in the environment.
import { metrics } from '@opentelemetry/api'
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-http'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics'
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node'

new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] }).register()
const reader = new PeriodicExportingMetricReader({ exporter: new OTLPMetricExporter() })
metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }))
