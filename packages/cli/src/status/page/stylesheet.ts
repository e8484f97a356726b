/** An activity's class sets `--tone`, which colours the dots, bars and borders inside it. */
export const stylesheet = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f4f5f7, #101318);
  --card: light-dark(#fff, #1a1e25);
  --text: light-dark(#1b2029, #e5e8ee);
  --muted: light-dark(#5d6675, #9aa4b4);
  --line: light-dark(#e2e5ea, #2d333e);
  --accent: light-dark(#2660d3, #78a6ff);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
.blocked { --tone: light-dark(#c8202f, #ff7078) }
.retrying { --tone: light-dark(#b35300, #ffa552) }
.slow { --tone: light-dark(#8f7000, #e6c84f) }
.paused { --tone: light-dark(#7048c8, #b79cff) }
.working { --tone: light-dark(#17805a, #4cc795) }
.idle { --tone: light-dark(#7d8796, #7d8796) }

* { box-sizing: border-box; margin: 0 }
body { max-width: 1320px; margin: auto; padding: 16px 20px; background: var(--page); color: var(--text);
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere }
a { color: var(--accent); text-decoration: none }
a:hover { text-decoration: underline }
.muted, small, dt, thead { color: var(--muted); font-size: 13px; font-weight: 400 }
i { display: inline-block; width: 9px; height: 9px; margin-right: 7px; border-radius: 50%; background: var(--tone) }
button, input { padding: 3px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: inherit; font: inherit }
button { cursor: pointer }
button.on { background: var(--accent); color: var(--card) }

header, nav, form, .legend { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 16px }
header { margin-bottom: 14px }
nav, input { margin-left: auto }
h1 { font-size: 20px }
h1 span { color: var(--muted); font-weight: 400 }
h2 { font-size: 14px }
main, aside, .pair, .columns { display: grid; gap: 12px; align-content: start; grid-template-columns: minmax(0, 1fr) }
@media (min-width: 960px) {
  .pair { grid-template-columns: repeat(2, minmax(0, 1fr)) }
  .columns { grid-template-columns: minmax(0, 1fr) 360px }
}
section, dl { padding: 14px 16px; border: 1px solid var(--line); border-radius: 10px; background: var(--card) }
section > .muted, .scroll > .muted { margin-top: 8px }

.offline { margin-bottom: 12px; padding: 12px 16px; border-radius: 10px; background: #c8202f; color: #fff; font-weight: 600 }
.offline:not([hidden]) + main { opacity: .5; filter: grayscale(1) }

.verdict { display: grid; gap: 10px; border-color: var(--tone); background: color-mix(in srgb, var(--tone) 7%, var(--card)) }
.verdict h2 { color: var(--tone); font-size: 20px }
.cause { display: grid; gap: 6px; padding: 12px 14px; border: 1px solid var(--line); border-radius: 8px; background: var(--card) }
.cause h3 > b:last-of-type { margin-right: 10px }
.cause h3 { font-size: 16px; font-weight: 400 }
.cause small { display: inline-block }
.cause p:not(.error), summary { color: var(--muted) }
.badge { margin-right: 6px; padding: 2px 8px; border-radius: 5px; background: var(--tone); color: var(--card); font-size: 13px; font-weight: 600 }
.error, pre { font: 13px/1.5 var(--mono); white-space: pre-wrap; unicode-bidi: isolate }
.error { color: var(--tone) }
summary { width: fit-content; cursor: pointer; font-size: 13px }

.figure { margin-bottom: 12px; color: var(--muted) }
.figure b { margin-right: 4px; color: var(--text); font-size: 26px }
.chart { display: grid; grid-template: 96px auto / 40px minmax(0, 1fr); gap: 4px 8px; color: var(--muted); font-size: 11px }
.chart .x, .chart .y { display: flex; justify-content: space-between }
.chart .y { flex-direction: column; margin: -8px 0; text-align: right }
.chart .x { grid-column: 2 }
svg { width: 100%; height: 100%; overflow: visible }
svg * { vector-effect: non-scaling-stroke }
polyline { fill: none; stroke: var(--accent); stroke-width: 1.75; stroke-linejoin: round }
polygon { fill: var(--accent); opacity: .12 }
.grid { stroke: var(--line) }
.mark { stroke: var(--muted); stroke-dasharray: 3 3 }

dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(135px, 1fr)); gap: 8px 16px }
dd { color: var(--tone, inherit); font-size: 18px; font-weight: 600 }

.legend { margin: 4px 0 8px }
.legend a { color: inherit }
.map { display: flex; flex-wrap: wrap; gap: 2px; margin-bottom: 12px }
.map i { width: 8px; height: 8px; margin: 0; border-radius: 1px }
.map .working, .map .idle { opacity: .35 }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; white-space: nowrap }
th, td { padding: 4px 8px; border-bottom: 1px solid var(--line); font-weight: inherit; text-align: left }
tr:is(.blocked, .retrying, .slow) { background: color-mix(in srgb, var(--tone) 9%, transparent); font-weight: 600 }
.number { text-align: right }
progress { display: block; width: 100%; min-width: 70px; height: 6px; border: 0; border-radius: 3px; overflow: hidden; appearance: none; background: var(--line) }
progress::-webkit-progress-bar { background: var(--line) }
progress::-webkit-progress-value { background: var(--tone) }
progress::-moz-progress-bar { background: var(--tone) }
ol { padding: 0; list-style: none }
li { margin-top: 8px }
li small { display: block; margin-left: 16px }
`
