import type { Member } from '../member.ts'

let find: () => Member

/** The processor makes its own source, producer and threads, so the fakes must ask whose they are. */
export function currentMember() {
  return find()
}

export function findMembersBy(lookUp: () => Member) {
  find = lookUp
}
