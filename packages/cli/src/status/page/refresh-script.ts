/** Runs in the browser. The parts that it refreshes are the outermost elements with an id. */
export const refreshScript = `
const [filter, freeze, offline] = ['input', 'button', '.offline'].map((selector) => document.querySelector(selector))
let frozen = false
let updatedAt = new Date()
let latestRequest = 0

async function refresh() {
  const request = ++latestRequest
  let page
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(4000) })
    if (response.ok) page = new DOMParser().parseFromString(await response.text(), 'text/html')
  } catch {}
  if (request !== latestRequest) return
  offline.hidden = page !== undefined
  if (page) {
    show(page)
  } else {
    offline.textContent = 'The process does not answer. This is how it stood at ' + updatedAt.toLocaleTimeString() + '.'
    document.title = 'No answer'
  }
}

function show(page) {
  updatedAt = new Date()
  document.title = page.title
  for (const { id } of document.querySelectorAll('details[open]')) page.getElementById(id)?.setAttribute('open', '')
  for (const fresh of page.querySelectorAll('[id]:not([id] *)')) {
    const shown = document.getElementById(fresh.id)
    const selected = !getSelection().isCollapsed && getSelection().containsNode(shown, true)
    if (selected || shown.matches(':active') || shown.isEqualNode(fresh)) continue
    const { scrollLeft } = shown
    shown.replaceWith(fresh)
    fresh.scrollLeft = scrollLeft
  }
}

filter.addEventListener('input', () => {
  const url = new URL(location)
  url.searchParams.set('filter', filter.value)
  history.replaceState(null, '', url)
  refresh()
})
freeze.addEventListener('click', () => {
  frozen = !frozen
  freeze.textContent = frozen ? 'Unfreeze page' : 'Freeze page'
  freeze.classList.toggle('on', frozen)
})

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, 1000))
  if (!frozen) await refresh()
}
`
