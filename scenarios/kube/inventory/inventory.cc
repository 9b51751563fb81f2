#include "scenarios/kube/inventory/inventory.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "models/core/ascii.h"
#include "scenarios/kube/inventory/schedulers.h"

namespace fakefleet {
namespace {

// Finds nodes by name without listing those of the pools.
class NodeDirectory {
 public:
  NodeDirectory(const Inventory& inventory, const Scenario& scenario) {
    for (const NodeGroup& group : scenario.node_groups) Add(group);
    for (const ManifestNode& node : inventory.nodes) Add(node.group);
  }

  [[nodiscard]] const NodeGroup* Find(std::string_view node) const {
    const auto found = objects_.find(node);
    return found == objects_.end() ? FindPool(node) : found->second;
  }

  [[nodiscard]] const NodeGroup* FindPool(std::string_view node) const {
    const auto dash = node.rfind('-');
    if (dash == std::string_view::npos) return nullptr;
    const auto pool = pools_.find(node.substr(0, dash));
    if (pool == pools_.end()) return nullptr;
    const auto index = ascii::ParseIndex(node.substr(dash + 1));
    return index && *index < pool->second->count ? pool->second : nullptr;
  }

 private:
  void Add(const NodeGroup& group) { (group.is_pool ? pools_ : objects_).emplace(group.name, &group); }

  std::unordered_map<std::string_view, const NodeGroup*> objects_, pools_;
};

void CheckUnboundPod(const PodDraft& draft, const SchedulerConfig& scheduler, Diagnostics& diagnostics) {
  const PodTemplate& pod = *draft.pod;
  if (!draft.has_status) {
    CheckSchedulerName(pod.scheduler_name, scheduler, draft.scheduler_place ? *draft.scheduler_place : draft.place,
                       diagnostics);
  }
}

}  // namespace

std::optional<Location> ClaimedNames::Claim(std::string_view kind, std::string_view name, const Location& place) {
  const std::size_t size = kind.size() + 1 + name.size();
  auto* const key = static_cast<char*>(memory_.allocate(size, 1));
  std::ranges::copy(kind, key);
  key[kind.size()] = ' ';
  std::ranges::copy(name, key + kind.size() + 1);

  if (files_.empty() || files_.back() != place.file) files_.push_back(place.file);
  const Place own{.file = static_cast<std::uint32_t>(files_.size() - 1), .line = place.line};
  const auto [first, is_new] = places_.try_emplace({key, size}, own);
  if (is_new) return std::nullopt;
  return Location{.file = files_[first->second.file], .line = first->second.line};
}

void CheckReferences(const Inventory& inventory, const Scenario& scenario, Diagnostics& diagnostics) {
  const NodeDirectory nodes(inventory, scenario);
  for (const ManifestNode& node : inventory.nodes) {
    if (const NodeGroup* const pool = nodes.FindPool(node.group.name)) {
      diagnostics.Error(node.place, fmt::format("the pool {} also has a node named {}", pool->name, node.group.name),
                        "rename the Node or the pool");
    }
  }
  const auto check = [&](const PodDraft& draft, std::string_view node, int line) {
    if (draft.finished) return;
    if (node.empty()) {
      CheckUnboundPod(draft, scenario.scheduler, diagnostics);
    } else if (nodes.Find(node) == nullptr) {
      diagnostics.Warn({.file = draft.place.file, .line = line, .path = draft.place.path},
                       "nodeName names no node of the input, so the pod stays Pending; add that Node");
    }
  };
  // In the order of the input, since a warning gives its first place.
  auto like = inventory.like_pods.begin();
  std::size_t checked = 0;
  for (const PodDraft& draft : inventory.drafts) {
    check(draft, draft.pod->node_name, draft.place.line);
    for (++checked; like != inventory.like_pods.end() && like->drafts_before == checked; ++like) {
      check(inventory.drafts[like->model_draft], like->node_name, like->line);
    }
  }
}

}  // namespace fakefleet
