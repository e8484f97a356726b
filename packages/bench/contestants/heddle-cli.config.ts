import { processorOptions } from './heddle-options.ts'
import { watchTallies } from './tally.ts'

export default { ...processorOptions, handlerConfig: watchTallies() }
