import { expect, test } from 'vitest'
import { connectionFailure } from '../../src/cluster/connection-failure.ts'

test.each([
  ['SELF_SIGNED_CERT_IN_CHAIN', /tls\.ca.*ssl\.truststore\.location.*ssl\.ca\.location/],
  ['ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED', /tls\.cert.*ssl\.keystore\.location.*ssl\.certificate\.location/],
])("the advice on %s names the option, Java's property and librdkafka's", (code, advice) => {
  const context = { address: 'b:1', mechanism: undefined, certificateRefused: true, started: false }
  expect(connectionFailure(Object.assign(new Error('refused'), { code }), context).message).toMatch(advice)
})
