import type { MessagePort } from 'node:worker_threads'
import { type Actor, Wire } from '../time/timeline.ts'

/** One end of a `MessageChannel`. Messages are really cloned and transferred. */
class FakePort {
  other!: FakePort
  readonly incoming: Wire
  receive: (message: unknown) => void = () => {}

  constructor(owner: Actor, delayMs: () => number) {
    this.incoming = new Wire(owner, delayMs)
  }

  on(_event: 'message', receive: (message: unknown) => void) {
    this.receive = receive
  }

  postMessage(message: unknown, transfer?: ArrayBuffer[]) {
    const copy = structuredClone(message, { transfer })
    this.other.incoming.send(() => this.other.receive(copy))
  }

  close() {}
}

export function fakeChannel(one: Actor, another: Actor, delayMs: () => number) {
  const ports = [new FakePort(one, delayMs), new FakePort(another, delayMs)] as const
  ports[0].other = ports[1]
  ports[1].other = ports[0]
  return ports as unknown as [MessagePort, MessagePort]
}

/** Its only caller handles what it returns as it would a message event, so here those are simply delivered. */
export function receiveMessageOnPort({ incoming }: FakePort) {
  while (incoming.underWay.length > 0) incoming.underWay.shift()!()
}
