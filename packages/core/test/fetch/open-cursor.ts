import { ByteBudget } from '../../src/fetch/byte-budget.ts'
import { Cursor } from '../../src/fetch/cursor.ts'
import { SlabPool } from '../../src/fetch/slab-pool.ts'

/** A cursor at offset 0, for which nothing fetches. */
export function openCursor(): Cursor {
  const host = { budget: new ByteBudget(1_000_000), pool: new SlabPool(0), wake() {}, moved() {} }
  return new Cursor({ topic: 'orders', partition: 0 }, host)
}
