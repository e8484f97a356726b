/** Where the limit starts. Time alone takes it no lower, since a slow broker is no quicker with less to send. */
const MODEST_BYTES = 2 ** 20
const LEAST_BYTES = 4096

/** No record of a reply can be read until all of it has come. */
const LONGEST_TRANSFER_MS = 5000

/** A quota on request time throttles for a second at a go, and smaller replies would only use up more of it. */
const BRIEF_THROTTLE_MS = 2000

/** The size of reply that the link to one broker, and its quota, have been seen to bear. */
export class ReplyLimit {
  bytes = MODEST_BYTES

  received(bytes: number, transferMs: number): void {
    const timely = (bytes * LONGEST_TRANSFER_MS) / Math.max(transferMs, 1)
    this.bytes = Math.min(Math.max(this.bytes, 2 * bytes), Math.max(timely, MODEST_BYTES))
  }

  /**
   * A broker withholds the whole of a reply that would pass the quota, so a large one never gets its turn beside smaller
   * ones. `inARowMs` adds up the throttles since a reply was last let through.
   */
  withheld(throttleMs: number, inARowMs: number): void {
    if (inARowMs > BRIEF_THROTTLE_MS) this.bytes = Math.max(this.bytes / (1 + throttleMs / 1000), LEAST_BYTES)
  }
}
