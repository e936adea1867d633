import { markup } from './markup.ts';

// No variables, nesting or grid, which the browsers inside mail clients may lack.
export const STYLE = markup`
*{box-sizing:border-box;-webkit-print-color-adjust:exact;print-color-adjust:exact}
body{margin:0;background:#f6f6f7;color:#1b1c20;font:15px/1.5 system-ui,-apple-system,"Segoe UI",Roboto,Arial,sans-serif;overflow-wrap:anywhere}
main{max-width:860px;margin:0 auto;padding:28px 16px}
h1{font-size:24px;line-height:1.25;margin:0 0 16px}
h2{font-size:18px;margin:30px 0 10px;break-after:avoid}
h3{font-size:15px;margin:0}
p{margin:4px 0}
ul{margin:4px 0;padding-left:20px}
small,.muted,th{color:#62646f}
small{font-size:13px}
footer{margin-top:28px}
code{font:13px/1.5 ui-monospace,Menlo,Consolas,monospace;white-space:pre-wrap;background:#f0f0f3;border-radius:3px;padding:1px 0;unicode-bidi:isolate}
.card{background:#fff;border:1px solid #e0e0e5;border-radius:10px;padding:14px 18px;margin:10px 0}
.result,.verdict,tr{break-inside:avoid}
.good{color:#14703f}.warn{color:#865300}.bad{color:#b62328}.info{color:#4b50d4}
.badge{display:inline-block;font-size:12px;font-weight:600;border-radius:4px;padding:1px 7px;margin-right:6px}
.badge.good{background:#e5f6ec}.badge.warn{background:#fdf0cf}.badge.bad{background:#fde8e8}.badge.info{background:#eeefff}
.headline{display:flex;align-items:center;margin:4px 0 14px}
.headline h2{font-size:21px;line-height:1.25;margin:0 0 4px}
.headline p,.headline li{color:#1b1c20}
.ring{flex:none;margin-right:20px}
.ring circle{fill:none;stroke:currentColor;stroke-width:3}
.ring .track{stroke:#e7e7eb}
.ring text{fill:#1b1c20;text-anchor:middle}
.figures{display:flex;flex-wrap:wrap;margin:10px 0 0}
.figures div{flex:1 0 120px;margin:2px 0}
.figures dt{font-size:13px;color:#62646f}
.figures dd{margin:0;font-size:20px;font-weight:650}
.bar{display:flex;height:8px;margin:6px 0;border-radius:4px;background:#e7e7eb;overflow:hidden}
.verdict .bar{height:14px}
.bar i{display:block;height:100%}
.bar .good{background:#2f9e63}.bar .warn{background:#e0a020}.bar .bad{background:#c92f35}.bar .info{background:#6a70e6}
table{width:100%;border-collapse:collapse;table-layout:fixed;font-size:14px}
th{font-size:12px;font-weight:600;text-align:left}
th,td{padding:6px 16px 6px 0;vertical-align:top}
td{border-top:1px solid #e7e7eb}
.samples th:first-child{width:96px}
@media screen and (max-width:600px){
.card{padding:12px}
.ring{width:72px;height:72px;margin-right:14px}
.headline{align-items:flex-start}
.stacks thead{display:none}
.stacks tr,.stacks td{display:block;border:0;padding:1px 0}
.stacks tr+tr{border-top:1px solid #e7e7eb;margin-top:8px;padding-top:8px}
}
@media print{body{background:#fff;font-size:13px}main{max-width:none;padding:0}}
`;
