#include "models/kube/scheduler_message.h"

#include <algorithm>
#include <functional>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

// Where the next ", COUNT " begins. A reason may hold a comma, but not one that a count follows.
std::size_t NextEntry(std::string_view list) {
  for (std::size_t comma = list.find(", "); comma != std::string_view::npos; comma = list.find(", ", comma + 1)) {
    const std::size_t end = list.find_first_not_of("0123456789", comma + 2);
    if (end != std::string_view::npos && end > comma + 2 && list[end] == ' ') return comma;
  }
  return list.size();
}

}  // namespace

std::vector<NodeRefusal> RefusalsIn(std::string_view message) {
  constexpr std::string_view kOpening = " nodes are available: ";
  const std::size_t opening = message.find(kOpening);
  if (!message.starts_with("0/") || opening == std::string_view::npos) return {};
  std::string_view list = message.substr(opening + kOpening.size());
  list = list.substr(0, list.find(". "));
  if (list.ends_with('.')) list.remove_suffix(1);

  std::vector<NodeRefusal> refusals;
  while (!list.empty()) {
    std::string_view entry = list.substr(0, NextEntry(list));
    list.remove_prefix(std::min(list.size(), entry.size() + 2));
    const std::size_t space = entry.find(' ');
    const auto nodes = ascii::ParseInteger<std::uint64_t>(entry.substr(0, space));
    if (!nodes || space == std::string_view::npos) return {};
    entry.remove_prefix(space + 1);
    if (constexpr std::string_view kSubject = "node(s) "; entry.starts_with(kSubject)) {
      entry.remove_prefix(kSubject.size());
    }
    refusals.push_back({.nodes = *nodes, .reason = std::string(entry)});
  }
  std::ranges::stable_sort(refusals, std::greater{}, &NodeRefusal::nodes);
  return refusals;
}

}  // namespace fakefleet
