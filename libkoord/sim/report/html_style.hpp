#pragma once

#include <string_view>

namespace koord::sim {

/// A node's `--v` is how full it is, from 0 to 100, and a score's `--h` is its plugin's hue.
constexpr std::string_view html_style = R"css(
:root { color-scheme: light dark; --ink: #1c2128; --paper: #fff; --line: #d8dee4; --dim: #66707b;
  --good: #1a7f37; --bad: #cf222e; --warn: #9a6700 }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6edf3; --paper: #0d1117; --line: #30363d; --dim: #9198a1;
    --good: #3fb950; --bad: #ff7b72; --warn: #d29922 }
}
body { margin: 0; font: 14px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper) }
main { max-width: 1200px; margin: auto; padding: 8px 24px 48px }
h1 { font-size: 22px; border-left: 5px solid; padding-left: 12px }
h2 { font-size: 16px; margin: 28px 0 8px }
h3 { font-size: 13px; margin: 10px 0 4px }
p { margin: 4px 0; overflow-wrap: anywhere } [data-detail] { margin-left: 16px }
.legend { color: var(--dim); font-size: 12px }
.failure h2 { color: var(--bad) }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 4px 0 }
th, td { text-align: left; vertical-align: top; padding: 4px 18px 4px 0; border-bottom: 1px solid var(--line);
  white-space: pre-wrap; overflow-wrap: break-word }
th { color: var(--dim); font-size: 12px }
td:first-child { min-width: 9em }
summary { cursor: pointer; padding: 3px 0 }
section, .wide { overflow-x: auto }
.good { color: var(--good) } .bad { color: var(--bad) } .warn { color: var(--warn) }
.dim { color: var(--dim); font-weight: normal } .bold { font-weight: 600 }
.scores td { white-space: nowrap }
.scores i { display: inline-block; width: 10px; height: 10px; margin-right: 4px; background: hsl(var(--h) 55% 55%) }
.bar { display: flex; width: 200px; padding-top: 4px } .bar i { margin: 0; height: 12px }
.maps input { position: absolute; opacity: 0 }
.maps label { display: inline-block; padding: 3px 12px; margin: 0 6px 6px 0; border: 1px solid var(--line);
  border-radius: 14px; cursor: pointer }
.maps input:checked + label { background: var(--ink); color: var(--paper) }
.maps input:focus-visible + label { outline: 2px solid var(--dim) }
.zones { display: flex; flex-wrap: wrap; gap: 0 24px }
.zones > div { flex: 1 1 300px }
.nodes { display: flex; flex-wrap: wrap; gap: 1px }
.nodes b, .key b { width: 10px; height: 10px; font-weight: normal; color: #111;
  background: hsl(calc(205 - 200 * var(--v) / 100) 75% calc(90% - 0.32% * var(--v))) }
.nodes b:hover { outline: 2px solid var(--ink); z-index: 1 }
.nodes.few { gap: 4px }
.few b { width: 128px; height: auto; padding: 4px 8px; font-size: 12px; border-radius: 4px; overflow-wrap: anywhere }
.few b::after { display: block; font-weight: 600; counter-reset: share var(--v); content: counter(share) "%" }
.nodes .gone { background: repeating-linear-gradient(45deg, #999 0 2px, #ddd 2px 5px) }
.few .gone::after { content: "takes no pods" }
.key b { display: inline-block; width: 22px }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 440px), 1fr)); gap: 0 32px }
figure { margin: 0 } figure svg { width: 100% } figure text { font-size: 11px; fill: var(--dim) }
figure path { fill: none; stroke: hsl(var(--h) 60% 50%); stroke-width: 1.6; stroke-linejoin: round; stroke-linecap: round }
figure .rule { stroke: var(--line); stroke-width: 1 } figure .dots { stroke-width: 4.5; opacity: 0.75 }
figcaption { font-size: 12px; text-align: center } figcaption span { margin: 0 6px; display: inline-block }
figcaption i { display: inline-block; width: 10px; height: 10px; margin-right: 4px; background: hsl(var(--h) 60% 50%) }
)css";

}  // namespace koord::sim
