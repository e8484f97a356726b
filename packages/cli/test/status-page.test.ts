import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { serveStatus } from '../src/status/serve-status.ts'
import { chromiumPath, launchChromium } from './chromium.ts'
import { blocked, fakeProcessor, partition } from './fake-processor.ts'

const eventually = (read) => expect.poll(read, { timeout: 30_000 })

describe.skipIf(chromiumPath === undefined && !process.env.CI)(
  'the status page, in Chromium',
  { timeout: 120_000 },
  () => {
    let browser: Browser
    beforeAll(async () => {
      browser = await launchChromium()
    }, 60_000)
    afterAll(() => browser?.close(), 60_000)

    async function open(processor, { onTestFinished }) {
      const server = await serveStatus(processor, { port: 0 })
      const page = await browser.newPage()
      onTestFinished(() => Promise.all([page.close(), server.close()]))
      const requests = []
      const complaints = []
      page.on('request', (request) => requests.push(request.url()))
      page.on('console', (message) => complaints.push(message.text()))
      page.on('pageerror', (error) => complaints.push(error.message))
      await page.goto(server.url)
      return { page, server, requests, complaints, text: (selector) => page.locator(selector).innerText() }
    }

    test('comes to show the blocking record without a reload, and loads nothing from outside', async (context) => {
      const processor = fakeProcessor()
      const { page, server, requests, complaints, text } = await open(processor, context)
      expect(await text('#verdict')).toContain('nothing held up')
      expect(await text('#partition-table tbody')).toMatch(/orders-0\s+working\s+90\s+100\s+150\s+50/)
      expect(await text('#threads')).toContain('42%')
      expect(await text('#rebalances')).toContain('assigned orders-0')

      processor.now.partitions.push(blocked(7, 'total is missing', 2n ** 53n + 1n))
      await eventually(() => text('#verdict')).toContain('1 of 2 partitions is blocked')
      expect(await text('.cause h3')).toMatch(/orders-7 at offset 9007199254740993.*5 failed attempts/)
      expect(await text('.error')).toBe('TypeError [E_TOTAL]: total is missing')
      expect(await page.title()).toContain('blocked')
      await eventually(() => page.locator('polyline').first().getAttribute('points')).toMatch(/^[\d.,]+( [\d.,]+)+$/)
      expect(requests.filter((url) => !url.startsWith(server.url))).toEqual([])
      expect(complaints).toEqual([])
    })

    test('shows markup in an error, a name or the filter as text', async (context) => {
      const markup = `"><b class="injected">bold</b></title></script>`
      const { page, server, text } = await open(
        fakeProcessor({ groupId: markup, partitions: [blocked(0, markup)] }),
        context,
      )
      expect(await text('.error')).toContain(markup)
      expect(await page.locator('.injected').count()).toBe(0)
      await page.goto(`${server.url}/?filter=${encodeURIComponent(markup)}`)
      expect(await page.locator('input').inputValue()).toBe(markup)
      expect(await page.locator('.injected').count()).toBe(0)
    })

    test('among 2,000 partitions, puts the blocked one first and finds any other', async (context) => {
      const partitions = Array.from({ length: 2000 }, (_, number) =>
        number === 1717 ? blocked(number, 'no') : partition(number),
      )
      const { page, text } = await open(fakeProcessor({ partitions }), context)
      const names = () => page.locator('#partition-table tbody th').allTextContents()
      expect(await names()).toHaveLength(50)
      expect((await names())[0]).toBe('orders-1717')
      expect(await page.locator('.map i').count()).toBe(2000)
      await page.locator('input').fill('orders-1999')
      await eventually(names).toEqual(['orders-1999'])
      expect(await text('#verdict')).toContain('orders-1717')
    })

    test('an outage that stops every partition is one card', async (context) => {
      const partitions = Array.from({ length: 300 }, (_, number) => blocked(number, 'database is down'))
      const { page, text } = await open(fakeProcessor({ partitions }), context)
      expect(await page.locator('.cause').count()).toBe(1)
      expect(await text('.cause')).toContain('and 291 more')
    })

    test('has a button that freezes the page, and says so', async (context) => {
      const { page, text } = await open(fakeProcessor(), context)
      expect(await text('button')).toBe('Freeze page')
      await page.locator('button').click()
      expect(await text('button')).toBe('Unfreeze page')
      await page.locator('button').click()
      expect(await text('button')).toBe('Freeze page')
    })

    test('keeps a stack trace open through updates, and says so when the process is gone', async (context) => {
      const processor = fakeProcessor({ partitions: [blocked(0, 'no')] })
      const { page, server, text } = await open(processor, context)
      await page.locator('summary').click()
      processor.now.partitions[0].blocking.attempts = 6
      await eventually(() => text('.cause h3')).toContain('6 failed attempts')
      expect(await page.locator('pre').isVisible()).toBe(true)

      await server.close()
      await eventually(() => page.getByRole('alert').allInnerTexts()).toEqual([
        expect.stringContaining('does not answer'),
      ])
    })
  },
)
