export type Subscription = readonly string[] | RegExp

/** A pattern must match a whole name, as in Kafka, unless it has an anchor and so says for itself where it matches. */
export function matcher({ source, flags }: RegExp): RegExp {
  const anchored = source.startsWith('^') || source.endsWith('$')
  return new RegExp(anchored ? source : `^(?:${source})$`, flags.replace(/[gy]/g, ''))
}

export function subscribesTo(subscription: Subscription, topic: string): boolean {
  return subscription instanceof RegExp ? matcher(subscription).test(topic) : subscription.includes(topic)
}
