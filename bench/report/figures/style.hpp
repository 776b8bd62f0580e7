#pragma once

#include <string_view>

namespace umgate {

/// The palette, light and dark, and the classes that figures use. It holds no `<` or `&`.
inline constexpr std::string_view figure_style = R"css(
:root{--page:#f6f7f8;--card:#fff;--ink:#1a1f24;--dim:#5c6670;--rule:#d9dee3;--track:#f0f2f4;
--band:#dcedc3;--good:#3f7300;--gain:#0a62c2;--warn:#8f5f00;--bad:#c9202b}
@media(prefers-color-scheme:dark){:root{--page:#0c0f12;--card:#14181d;--ink:#e6eaee;--dim:#98a3ae;
--rule:#2c333b;--track:#1d232a;--band:#2a3d17;--good:#8fd130;--gain:#6cb2ff;--warn:#e9b63c;--bad:#ff7470}}
.umgate{color:var(--ink);font:13px system-ui,-apple-system,"Segoe UI",Inter,Helvetica,Arial,sans-serif;
font-variant-numeric:tabular-nums}
.dim,.small,.reported,.skipped,.unmeasured{color:var(--dim)}
.pass{color:var(--good)}.improved{color:var(--gain)}.inconclusive{color:var(--warn)}
.fail,.error{color:var(--bad)}
text,.solid{fill:currentColor}
.title{font-size:15px}.big{font-size:22px}.small{font-size:11px}.title,.big,.bold{font-weight:600}
.mono{font:12px ui-monospace,SFMono-Regular,Menlo,Consolas,"DejaVu Sans Mono",monospace}
.end{text-anchor:end}.middle{text-anchor:middle}
.ground{fill:var(--card);stroke:var(--rule)}.track{fill:var(--track)}.band{fill:var(--band)}
.bar{fill:var(--gain)}.rule{fill:none;stroke:var(--rule)}
.thin,.dashed,.whisker,.cross,.hollow{fill:none;stroke:currentColor}
.dashed{stroke-dasharray:3 3}.whisker{stroke-width:1.5}.cross{stroke-width:2.2;stroke-linecap:round}
.hollow{fill:var(--card);stroke-width:1.4}
)css";

inline constexpr std::string_view page_style = R"css(
:root{color-scheme:light dark}
body{margin:0;background:var(--page)}
body.umgate{font-size:14px;line-height:1.5}
main{max-width:920px;margin:0 auto;padding:32px 20px 64px}
header{background:var(--card);border:1px solid var(--rule);border-left:6px solid;border-radius:8px;
padding:16px 20px;margin-bottom:16px}
header p{margin:2px 0;color:var(--ink)}header p.dim{color:var(--dim)}
h1{font-size:28px;line-height:1.25;margin:2px 0 6px}
h2{font-size:17px;margin:32px 0 10px}
p,li{overflow-wrap:anywhere}
.simulated{border:1px dashed;border-radius:8px;padding:8px 20px;margin:0 0 16px;font-weight:600}
.items,.sheet,details{background:var(--card);border:1px solid var(--rule);border-radius:8px}
.items{list-style:none;padding:0;margin:0}
.items li{display:flex;margin:0;padding:9px 16px}.items li>:not(:last-child){flex:0 0 120px}
.items li+li{border-top:1px solid var(--rule)}
.sheet,figure{overflow-x:auto;margin:16px 0}
table{border-collapse:collapse;width:100%;font-size:13px}
th,td{padding:6px 12px;text-align:left;white-space:nowrap}
thead th{color:var(--dim);font-weight:500}
tbody tr{border-top:1px solid var(--rule)}
.right,.grid td,.grid thead th+th{text-align:right}
.grid td,.grid thead th+th{padding:6px 8px}
.grid tr>:first-child{position:sticky;left:0;background:var(--card)}
.grid td.fail,.grid td.error,.grid td.inconclusive{font-weight:600;background:var(--track)}
.grid td.apart{outline:2px solid var(--ink);outline-offset:-3px}
.grid td.silent{background:repeating-linear-gradient(135deg,transparent 0 5px,var(--rule) 5px 6px)}
figure svg{display:block;width:100%;min-width:720px;height:auto}
figcaption{display:flex;justify-content:space-between;gap:24px;padding:6px 4px 0;font-size:12px;
color:var(--dim)}
a{color:var(--gain);white-space:nowrap}
details{margin:4px 0}
summary{cursor:pointer;padding:6px 14px}
summary span:last-child{float:right}
details>:not(summary){margin:4px 14px 12px}
details .sheet,details .items{border:0}details>.items{margin:0}
@media print{figcaption a{display:none}figure{break-inside:avoid}}
)css";

}  // namespace umgate
