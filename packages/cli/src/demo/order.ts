export interface Order {
  id: number
  customer: string
  lines: { sku: string; quantity: number; cents: number }[]
}

/** The same number always gives the same order. */
export function sampleOrder(id: number): Order {
  const lines = Array.from({ length: 1 + (id % 4) }, (_, line) => ({
    sku: `sku-${(id * 31 + line * 7) % 500}`,
    quantity: 1 + ((id + line) % 5),
    cents: 99 + ((id * 17 + line * 131) % 9900),
  }))
  return { id, customer: `customer-${(id * 7919) % 10_000}`, lines }
}
