import { pack } from './pack.ts'

console.log(await pack())
