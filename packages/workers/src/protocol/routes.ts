/** One handler for every topic, or a handler for each. */
export type Routes<T> = { readonly all: T } | { readonly byTopic: ReadonlyMap<string, T> }

export function allOf<T>(routes: Routes<T>): T[] {
  return 'all' in routes ? [routes.all] : [...routes.byTopic.values()]
}

export function routeOf<T>(routes: Routes<T>, topic: string): T {
  return 'all' in routes ? routes.all : routes.byTopic.get(topic)!
}

export function mapRoutes<T, U>(routes: Routes<T>, map: (target: T) => U): Routes<U> {
  if ('all' in routes) return { all: map(routes.all) }
  return { byTopic: new Map([...routes.byTopic].map(([topic, target]) => [topic, map(target)])) }
}
