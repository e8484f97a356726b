import { z } from 'zod'

export const orderSchema = z.object({
  id: z.int(),
  customer: z.string(),
  sku: z.string(),
  quantity: z.int().positive(),
  amount: z.int(),
  currency: z.enum(['EUR', 'USD', 'GBP']),
  status: z.enum(['created', 'paid', 'shipped']),
  createdAt: z.int(),
  note: z.string().max(200),
})
