#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/kube/storage.h"
#include "sim/cluster/nodes.h"

namespace fakefleet {

inline bool Reaches(const NodeReach& reach, const Nodes& nodes, NodeAs node) {
  const auto holds = [&](const Requirement& each) { return each.HoldsFor(nodes.Label(node, each.key)); };
  return reach.empty() || std::ranges::any_of(reach, [&](const LabelSelector& term) {
           return std::ranges::all_of(term.requirements, holds);
         });
}

// Finds the items that a node can reach. There may be a few local disks for each of thousands of nodes, so an item is
// filed under the label values that it asks for.
template <typename Item>
class ReachIndex {
 public:
  // The item must outlive it.
  void Add(const Item& item) {
    items_.push_back(&item);
    if (item.reach.empty()) unfiled_.push_back(&item);
    for (const LabelSelector& term : item.reach) {
      const auto listing = std::ranges::find(term.requirements, SelectorOperator::kIn, &Requirement::op);
      if (listing == term.requirements.end()) {
        unfiled_.push_back(&item);
        continue;
      }
      for (const std::string& value : listing->values) filed_[listing->key][value].push_back(&item);
    }
  }

  [[nodiscard]] const std::vector<const Item*>& items() const { return items_; }

  // An item with several terms may be visited more than once.
  template <typename Visit>
  void ForEachAt(const Nodes& nodes, NodeAs node, Visit visit) const {
    const auto visit_all = [&](const std::vector<const Item*>& items) {
      for (const Item* item : items) {
        if (Reaches(item->reach, nodes, node)) visit(*item);
      }
    };
    visit_all(unfiled_);
    for (const auto& [key, by_value] : filed_) {
      const std::optional<std::string> value = nodes.Label(node, key);
      if (const auto found = value ? by_value.find(*value) : by_value.end(); found != by_value.end()) {
        visit_all(found->second);
      }
    }
  }

 private:
  std::vector<const Item*> items_, unfiled_;
  std::map<std::string, std::map<std::string, std::vector<const Item*>>> filed_;
};

}  // namespace fakefleet
