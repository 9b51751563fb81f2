// Prints the first chart of a comparison's report as SVG, for the README.
#include <iostream>

#include "reports/analysis/pages.h"
#include "reports/page/page.h"

int main(int count, char** words) try {
  if (count != 2) throw std::invalid_argument("usage: demo_chart DB > CHART.svg");
  const fakefleet::StoreReader store(words[1]);
  for (const auto& section : fakefleet::ComparisonPage(store, store.Runs()).sections) {
    for (const auto& block : section.blocks) {
      if (const auto* chart = std::get_if<fakefleet::page::Chart>(&block)) {
        std::cout << fakefleet::page::ToSvg(*chart);
        return 0;
      }
    }
  }
  throw std::invalid_argument("the database holds no comparison");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
