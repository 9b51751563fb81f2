#include "reports/page/charts/drawing.h"
#include "reports/page/markup.h"
#include "reports/page/page.h"

namespace fakefleet::page {
namespace {

constexpr std::string_view kHead = R"html(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
)html";

constexpr std::string_view kStyle = R"css(
*{box-sizing:border-box}
body{margin:0;background:var(--paper);color:var(--ink);font-size:16px;line-height:1.5;overflow-wrap:break-word}
main{max-width:900px;margin:0 auto;padding:48px 24px 64px}
h1{margin:0;font-size:30px;line-height:1.2;letter-spacing:-.015em}
h2{margin:44px 0 12px;padding-top:20px;border-top:1px solid var(--rule);font-size:21px;line-height:1.3}
h3{margin:0 0 4px;font-size:16px}
h1,h2,h3{font-weight:600;break-after:avoid}
p,ul{margin:10px 0}ul{padding-left:20px}li+li{margin-top:4px}
.subtitle{margin:8px 0 0;color:var(--soft)}
.findings{margin:28px 0;padding:2px 0 2px 20px;border-left:3px solid var(--accent);list-style:none}
.findings li+li{margin-top:10px}.findings li:first-child{font-size:19px;line-height:1.4;font-weight:600}
.figures{display:flex;flex-wrap:wrap;gap:10px;margin:28px 0}
.figures div{display:flex;flex:1 1 125px;flex-direction:column;max-width:100%;padding:14px;border-radius:8px;background:var(--tint)}
dt{color:var(--soft);font-size:13px;line-height:1.35}dd{order:-1;margin:0;font-size:22px;font-weight:600}
figure{margin:24px 0 32px}figure,tr,pre,.figures{break-inside:avoid}
figcaption p{margin:0;color:var(--soft);font-size:14px}figcaption{margin-bottom:10px}
.legend{display:flex;flex-wrap:wrap;gap:2px 16px;margin:0 0 8px;padding:0;list-style:none;font-size:13px}
.legend li{display:flex;align-items:center;gap:6px;margin:0}.legend svg{flex:none}
.plot>svg{display:block;overflow:visible}.empty{color:var(--soft);font-style:italic}
.table{margin:20px 0 28px}.scroll{overflow-x:auto}
table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:7px 10px;border-bottom:1px solid var(--rule);text-align:left;vertical-align:top}
th{border-color:var(--soft);color:var(--soft);font-size:13px;font-weight:600;vertical-align:bottom}
tr>:first-child{padding-left:0}tr>:last-child{padding-right:0}
.number{text-align:right}td.number{white-space:nowrap}.long{min-width:14em;overflow-wrap:anywhere}
pre{padding:12px 14px;border-radius:8px;background:var(--tint);font-size:13px;white-space:pre-wrap;overflow-wrap:anywhere}
code{font-family:ui-monospace,Menlo,Consolas,monospace}
@media(max-width:560px){main{padding:24px 16px 40px}h1{font-size:24px}.findings{padding-left:14px}
.findings li:first-child{font-size:17px}.plot text{font-size:11px}.plot text.name{font-size:12px}}
@page{margin:16mm}
@media print{body{font-size:13px;print-color-adjust:exact}main{max-width:none;padding:0 8px}.scroll{overflow:visible}
table,th{font-size:11px}th,td{padding:4px 6px}td.number{white-space:normal}}
)css";

std::string DataAttributes(std::string_view name, const Cell& cell) {
  std::string attributes = fmt::format(R"( data-name="{}")", Escaped(name));
  if (cell.value) Append(attributes, R"( data-value="{0}" title="{0:.10g}")", *cell.value);
  return attributes;
}

void WriteList(std::string& out, std::string_view attributes, const std::vector<std::string>& items) {
  if (items.empty()) return;
  Append(out, "<ul{}>\n", attributes);
  for (const std::string& item : items) Append(out, "<li>{}</li>\n", Escaped(item));
  out += "</ul>\n";
}

void Write(std::string& out, const Paragraph& paragraph) { Append(out, "<p>{}</p>\n", Escaped(paragraph.text)); }

void Write(std::string& out, const Bullets& bullets) { WriteList(out, "", bullets.items); }

void Write(std::string& out, const CommandLine& command) {
  Append(out, "<pre><code>{}</code></pre>\n", Escaped(command.text));
}

void Write(std::string& out, const Table& table) {
  constexpr std::size_t kLongText = 30;
  out += R"(<div class="table">)";
  if (!table.title.empty()) Append(out, "<h3>{}</h3>", Escaped(table.title));
  out += R"(<div class="scroll"><table><thead><tr>)";
  std::vector<std::string_view> classes;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    classes.emplace_back(IsNumeric(table, i) ? R"( class="number")" : "");
    Append(out, R"(<th scope="col"{}>{}</th>)", classes[i], Escaped(table.columns[i]));
  }
  out += "</tr></thead><tbody>\n";
  for (const std::vector<Cell>& row : table.rows) {
    out += "<tr>";
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      const Cell cell = CellAt(row, i);
      Append(out, "<td{}{}>{}</td>",
             classes[i].empty() && cell.text.size() > kLongText ? R"( class="long")" : classes[i],
             cell.value ? DataAttributes(table.columns[i], cell) : "", Escaped(cell.text));
    }
    out += "</tr>\n";
  }
  out += "</tbody></table></div></div>\n";
}

void WriteLegend(std::string& out, const std::vector<Drawing::Key>& legend) {
  if (legend.empty()) return;
  out += R"(<ul class="legend">)";
  for (const Drawing::Key& key : legend) {
    Append(out, R"(<li title="{}">)", Escaped(key.name));
    if (!key.swatch.empty()) {
      Append(out, R"(<svg width="{}" height="{}" aria-hidden="true">{}</svg>)", kSwatchWidth, kSwatchHeight,
             key.swatch);
    }
    Append(out, "{}</li>", Shortened(key.name, 64));
  }
  out += "</ul>\n";
}

void Write(std::string& out, const Chart& chart) {
  Append(out, R"(<figure id="chart-{}"><figcaption><h3>{}</h3>)", Escaped(chart.id), Escaped(chart.title));
  if (!chart.caption.empty()) Write(out, Paragraph{chart.caption});
  out += "</figcaption>\n";
  if (const Drawing drawing = Draw(chart); drawing.elements.empty()) {
    Append(out, R"(<p class="empty">{}</p>)", kNoData);
  } else {
    WriteLegend(out, drawing.legend);
    Append(out, R"(<div class="plot" style="padding:0 {}px 0 {}px">)", kRightMargin, drawing.left);
    Append(out, R"(<svg width="100%" height="{}" role="img" aria-label="{}">{}</svg></div>)", drawing.height,
           Escaped(chart.title), drawing.elements);
  }
  out += "</figure>\n";
}

void WriteFigures(std::string& out, const std::vector<Figure>& figures) {
  if (figures.empty()) return;
  out += "<dl class=\"figures\">\n";
  for (const Figure& figure : figures) {
    Append(out, "<div><dt>{}</dt><dd{}>{}</dd></div>\n", Escaped(figure.label),
           DataAttributes(figure.name, figure.cell), Escaped(figure.cell.text));
  }
  out += "</dl>\n";
}

}  // namespace

std::string ToHtml(const Page& page) {
  std::string out(kHead);
  Append(out, "<title>{}</title>\n<style>{}{}</style></head>\n", Escaped(page.title), ChartStyle(), kStyle);
  Append(out, R"(<body><svg width="0" height="0" style="position:absolute" aria-hidden="true">{}</svg>)",
         ChartDefinitions());
  Append(out, "\n<main><header><h1>{}</h1>", Escaped(page.title));
  if (!page.subtitle.empty()) Append(out, R"(<p class="subtitle">{}</p>)", Escaped(page.subtitle));
  out += "</header>\n";
  WriteList(out, R"( class="findings")", page.findings);
  WriteFigures(out, page.figures);
  for (const Section& section : page.sections) {
    out += "<section>";
    if (!section.title.empty()) Append(out, "<h2>{}</h2>\n", Escaped(section.title));
    for (const auto& block : section.blocks) std::visit([&out](const auto& content) { Write(out, content); }, block);
    out += "</section>\n";
  }
  return out + "</main></body></html>\n";
}

}  // namespace fakefleet::page
