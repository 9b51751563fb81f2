#include "sim/scheduler/plain_scan.h"

#include <algorithm>

namespace fakefleet {

PlainScan::PlainScan(const ShapePlugins& plugins, const Cluster& cluster, const Sampling& sampling, PodId self) {
  const SchedulerProfile& profile = *plugins.shape().profile;
  const auto passes = [&](NodeId node) { return plugins.Filter(node, self) == Verdict::kFeasible; };
  const NodeId nominated = self == kNo<PodId> ? kNo<NodeId> : cluster.pods()[self].nominated;
  if (nominated != kNo<NodeId> && passes(nominated)) {
    sample = {nominated};
  } else {
    const auto listed = plugins.ListedNodes(self);
    const bool by_name = listed && listed->by_name();
    std::vector<NodeId> named;
    if (by_name) named.assign(listed->nodes.begin(), listed->nodes.end());
    std::ranges::sort(named, {}, [&](NodeId node) { return sampling.StepsTo(node); });
    const std::vector<NodeId>& order = by_name ? named : sampling.order();
    const std::size_t start = by_name ? 0 : sampling.start();
    const std::size_t enough = sampling.Enough(profile, order.size());
    for (; examined < order.size() && sample.size() < enough; ++examined) {
      const NodeId node = order[(start + examined) % order.size()];
      if (passes(node)) sample.push_back(node);
    }
  }
  Score(plugins);
}

void PlainScan::Score(const ShapePlugins& plugins) {
  scores.clear();
  totals.assign(sample.size(), 0);
  if (sample.size() < 2) return;
  const auto keep = [&](std::string_view plugin, std::int64_t weight, std::span<const std::int32_t> percent) {
    std::vector<std::int64_t>& weighted = scores.emplace_back(plugin, sample.size()).second;
    for (std::size_t i = 0; i < sample.size(); ++i) totals[i] += weighted[i] = weight * percent[i];
  };
  plugins.Score(ShapePlugins::Scores::kAll, sample, keep);
}

void PlainScan::ShowIn(Attempt& attempt) const {
  for (std::size_t i = 0; i < sample.size(); ++i) {
    NodeVerdict& verdict = attempt.nodes[Index(sample[i])];
    verdict.sampled = true;
    verdict.total = totals[i];
    for (const auto& [plugin, weighted] : scores) verdict.scores.push_back({std::string(plugin), weighted[i]});
  }
}

bool PlainScan::IsAmongBest(NodeId node) const {
  const auto found = std::ranges::find(sample, node);
  return found != sample.end() && totals[static_cast<std::size_t>(found - sample.begin())] == std::ranges::max(totals);
}

}  // namespace fakefleet
