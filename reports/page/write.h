#pragma once

#include <string>

#include "reports/page/page.h"

namespace fakefleet::page {

// One file that needs nothing else.
std::string ToHtml(const Page& page);
// Charts become the tables of their data, where those are short.
std::string ToMarkdown(const Page& page);
// For a terminal: the findings and the sections, without charts.
std::string ToText(const Page& page);
// A chart as a picture of its own.
std::string ToSvg(const Chart& chart);

}  // namespace fakefleet::page
