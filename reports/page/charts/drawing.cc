#include "reports/page/charts/drawing.h"

#include <array>

#include "reports/page/markup.h"

namespace fakefleet::page {

Drawing Draw(const Chart& chart) {
  return std::visit([](const auto& data) { return Draw(data); }, chart.data);
}

// The colours are Okabe and Ito's, which suit colour-blind readers, and three from Paul Tol's schemes.
std::string_view ChartStyle() {
  return R"css(
:root{--paper:#fff;--ink:#1b2430;--soft:#586474;--rule:#e1e5ea;--tint:#f4f6f8;--accent:#0072b2;
font-family:system-ui,-apple-system,"Segoe UI",Roboto,"Helvetica Neue",Arial,sans-serif}
.c0{color:#0072b2}.c1{color:#e69f00}.c2{color:#009e73}.c3{color:#cc79a7}.c4{color:#56b4e9}
.c5{color:#d55e00}.c6{color:#332288}.c7{color:#ddcc77}.c8{color:#999}.c9{color:#882255}
.h0{color:#edf0f3}.h1{color:#fdeab8}.h2{color:#fbdc94}.h3{color:#f8cc70}.h4{color:#f3ba4c}
.h5{color:#eba62c}.h6{color:#df9114}.h7{color:#cf7c08}.h8{color:#0b5c8f}
@media screen and (prefers-color-scheme:dark){
:root{--paper:#14181e;--ink:#e4e8ed;--soft:#9ba7b5;--rule:#2d3540;--tint:#1d232b;--accent:#56b4e9}
.c0{color:#2b8ccc}.c4{color:#9ad5f7}.c6{color:#8d7ff0}.c9{color:#b8457e}.h0{color:#232a33}.h8{color:#1f72a8}}
svg svg{overflow:visible}
text{font-size:12px;fill:var(--soft);font-variant-numeric:tabular-nums}
text.name{font-size:13px;fill:var(--ink)}
text.note{fill:var(--ink);stroke:var(--paper);stroke-width:4px;stroke-linejoin:round;paint-order:stroke}
.grid{stroke:var(--rule);shape-rendering:crispEdges}.zero{stroke:var(--soft);shape-rendering:crispEdges}
.mark{stroke:var(--soft);stroke-dasharray:3 3}
.bar{fill:currentColor;stroke:var(--paper)}.hatch{fill:url(#hatch);pointer-events:none}
.line{fill:none;stroke:currentColor;stroke-width:2px;stroke-linejoin:round;vector-effect:non-scaling-stroke}
.dot{fill:currentColor;stroke:var(--paper)}.span{stroke:currentColor;stroke-linecap:round;opacity:.5}
.heat path{stroke:currentColor;shape-rendering:crispEdges}
.hover{fill:var(--ink);opacity:0}.hover:hover{opacity:.07}
)css";
}

std::string_view ChartDefinitions() {
  return R"svg(<defs><pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" )svg"
         R"svg(patternTransform="rotate(45)"><rect width="1.5" height="6" fill="#fff" opacity=".55"/></pattern></defs>)svg";
}

std::string Label(std::string_view attributes, std::string_view text, std::size_t width) {
  const std::string shown = Shortened(text, width);
  const std::string whole = Escaped(text);
  return fmt::format("<text {}>{}{}</text>", attributes, shown, shown == whole ? "" : "<title>" + whole + "</title>");
}

std::string Marker(std::size_t series) {
  // Seven shapes against ten colours, so that a pair comes round again only after seventy series.
  constexpr std::array<std::string_view, 7> kShapes{"M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
                                                    "M-4-4h8v8h-8z",
                                                    "M0-6l5.5 10h-11z",
                                                    "M0-6l6 6-6 6-6-6z",
                                                    "M0 6l5.5-10h-11z",
                                                    "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
                                                    "M6 0l-10 5.5v-11z"};
  return fmt::format(R"(<path class="dot" d="{}"/>)", kShapes[series % kShapes.size()]);
}

void AddBottomAxis(Drawing& drawing, const Scale& scale, double top, double bottom) {
  for (const Scale::Tick& tick : scale.ticks()) {
    const double x = 100 * scale.Place(tick.value);
    Append(drawing.elements, R"(<line class="{0}" x1="{1:.2f}%" x2="{1:.2f}%" y1="{2}" y2="{3}"/>)",
           tick.value == 0 && x > 0 ? "zero" : "grid", x, top, bottom + 4);
    drawing.elements += Label(fmt::format(R"(x="{:.2f}%" y="{}" text-anchor="middle")", x, bottom + 18), tick.label);
  }
  drawing.elements += Label(fmt::format(R"(x="50%" y="{}" text-anchor="middle")", bottom + 38), scale.title(), 56);
  drawing.height = bottom + 44;
}

}  // namespace fakefleet::page
