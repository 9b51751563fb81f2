#include "sim/scheduler/unschedulable.h"

#include <fmt/format.h>

#include <algorithm>

namespace fakefleet {
namespace {

std::string ShortageOf(ResourceId resource, const ResourceTable& resources) {
  return resource == ResourceId::kPodsId ? "Too many pods" : "Insufficient " + resources.Name(resource);
}

}  // namespace

std::vector<std::string> Reasons(Verdict verdict, std::span<const ResourceId> shortages,
                                 const ResourceTable& resources) {
  std::vector<std::string> reasons;
  for (; !verdict.text().empty(); verdict = verdict.also()) reasons.emplace_back(verdict.text());
  for (const ResourceId resource : shortages) reasons.push_back(ShortageOf(resource, resources));
  return reasons;
}

void ReasonCounts::Add(std::string_view reason, std::size_t nodes) {
  if (nodes == 0) return;
  const auto known = std::ranges::find_if(
      by_reason_, [&](const auto& entry) { return entry.first.data() == reason.data() || entry.first == reason; });
  if (known == by_reason_.end()) {
    by_reason_.emplace_back(reason, nodes);
  } else {
    known->second += nodes;
  }
}

void ReasonCounts::Add(Verdict verdict, std::span<const ResourceId> shortages) {
  for (; !verdict.text().empty(); verdict = verdict.also()) Add(verdict.text());
  for (const ResourceId resource : shortages) ++by_shortage_.Reach(resource);
}

std::string ReasonCounts::Describe(std::size_t nodes, const ResourceTable& resources) const {
  std::vector<std::string> parts;
  parts.reserve(by_reason_.size());
  for (const auto& [reason, count] : by_reason_) parts.push_back(fmt::format("{} {}", count, reason));
  for (const ResourceId resource : IdsBelow<ResourceId>(by_shortage_.size())) {
    const std::size_t count = by_shortage_[resource];
    if (count > 0) parts.push_back(fmt::format("{} {}", count, ShortageOf(resource, resources)));
  }
  std::ranges::sort(parts);  // As text, so "10 ..." comes before "2 ...".
  return fmt::format("0/{} nodes are available: {}.", nodes, fmt::join(parts, ", "));
}

ReasonCounts CountReasons(const ShapePlugins& plugins, const Cluster& cluster, PodId pod) {
  ReasonCounts reasons;
  std::vector<ResourceId> shortages;
  const std::size_t unnamed = ForEachNamedNode(plugins, cluster.nodes(), pod, [&](NodeId node) {
    shortages.clear();
    const Verdict verdict = plugins.Filter(node, pod, &shortages);
    reasons.Add(verdict, shortages);
  });
  if (unnamed > 0) reasons.Add(plugins.ListedNodes(pod)->others.text(), unnamed);
  return reasons;
}

}  // namespace fakefleet
