#include "sim/scheduler/plugins/domain_counts.h"

#include <algorithm>
#include <unordered_map>

namespace fakefleet {

void DomainCount::Reset(const Nodes& nodes) {
  counts_ = IdVector<DomainId, std::int32_t>(topology().domains + 1);  // The last stands for no domain, and stays 0.
  total_ = counted_domains_ = least_ = 0;
  if (!definition_.counts_node) return;
  counted_nodes_.assign(nodes.size(), false);
  std::vector<bool> is_counted(topology().domains);
  for (const NodeId node : nodes.ids()) {
    if (!HasLabel(node) || !definition_.counts_node(node)) continue;
    counted_nodes_[Index(node)] = true;
    const std::size_t domain = Index(topology().domain_of[node]);
    if (!is_counted[domain]) ++counted_domains_;
    is_counted[domain] = true;
  }
  domains_by_count_ = {counted_domains_};
}

void CountBound::Strike(std::span<const NodeId> nodes, std::span<std::int32_t> scores) const {
  const std::int32_t low = fewest, high = most;  // Copies, which a store to a score cannot alter.
  const IdVector<NodeId, DomainId>& domain_of = count->topology().domain_of;
  const std::size_t none = count->topology().domains;
  const std::size_t first_refused = needs_label ? none : none + 1;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::size_t domain = std::min(Index(domain_of[nodes[i]]), none);
    const std::int32_t pods = count->counts_[IdAt<DomainId>(domain)];
    // Without branches, which would be guesses.
    scores[i] |= ((pods - low) | (high - pods) | -static_cast<std::int32_t>(domain >= first_refused)) >> 31;
  }
}

void DomainCount::Add(const Pod& pod, std::int32_t change) {
  if (!HasLabel(pod.node) || (pod.state == PodState::kTerminating && !definition_.counts_terminating)) return;
  const bool selective = !counted_nodes_.empty();
  if (selective && !counted_nodes_[Index(pod.node)]) return;
  std::int32_t& count = counts_[topology().domain_of[pod.node]];
  const auto before = static_cast<std::size_t>(count);
  count += change;
  total_ += change;
  if (!selective) return;
  const auto after = static_cast<std::size_t>(count);
  if (after >= domains_by_count_.size()) domains_by_count_.resize(after + 1);
  --domains_by_count_[before];
  ++domains_by_count_[after];
  least_ = std::min(least_, count);
  while (domains_by_count_[static_cast<std::size_t>(least_)] == 0) ++least_;
}

const Topology& DomainCounts::TopologyOf(const std::string& label) {
  if (topologies_.empty()) cluster_.Listen(*this);
  const auto [entry, is_new] = topologies_.try_emplace(label);
  if (is_new) entry->second = Survey(label);
  return entry->second;
}

void DomainCounts::Rebuild() {
  is_stale_ = false;
  ++survey_;
  for (auto& [label, topology] : topologies_) topology = Survey(label);
  for (const std::unique_ptr<DomainCount>& count : counts_) Recount(*count);
}

Topology DomainCounts::Survey(const std::string& label) const {
  Topology topology{.survey = survey_};
  std::unordered_map<std::string, DomainId> domains;
  for (const NodeId node : cluster_.nodes().ids()) {
    if (label.empty()) {
      topology.domain_of.Add(IdAt<DomainId>(topology.domains++));
    } else if (auto value = cluster_.nodes().Label(node, label)) {
      topology.domain_of.Add(domains.try_emplace(std::move(*value), IdAt<DomainId>(domains.size())).first->second);
      topology.domains = domains.size();
    } else {
      topology.domain_of.Add(kNo<DomainId>);
    }
  }
  const auto unlabelled = static_cast<std::size_t>(std::ranges::count(topology.domain_of, kNo<DomainId>));
  topology.covers_all = unlabelled == 0;
  topology.is_by_node = topology.domains + unlabelled == topology.domain_of.size();
  return topology;
}

const DomainCount& DomainCounts::Add(DomainCount::Definition definition) {
  DomainCount& count = *counts_.emplace_back(std::make_unique<DomainCount>());
  count.definition_ = std::move(definition);
  const AliasId alias = count.definition_.alias;
  (alias == kNo<AliasId> ? general_ : of_alias_.Reach(alias)).push_back(&count);
  Recount(count);
  return count;
}

void DomainCounts::Recount(DomainCount& count) const {
  count.Reset(cluster_.nodes());
  if (count.definition_.alias != kNo<AliasId>) {
    for (const PodId id : cluster_.copy_names().PodsOf(count.definition_.alias)) {
      const Pod& pod = cluster_.pods()[id];
      if (pod.node != kNo<NodeId>) count.Add(pod, count.definition_.weight_of(cluster_.ShapeOf(id)));
    }
    return;
  }
  IdVector<ShapeId, std::int32_t> weights(cluster_.shapes().size());
  bool any = false;
  for (const ShapeId shape : IdsBelow<ShapeId>(weights.size())) {
    if (cluster_.BookedPods(shape) > 0) weights[shape] = count.definition_.weight_of(cluster_.shapes()[shape]);
    any |= weights[shape] != 0;
  }
  if (!any) return;
  for (const PodId id : cluster_.pods().ids()) {
    const Pod& pod = cluster_.pods()[id];
    if (pod.node != kNo<NodeId> && weights[pod.shape] != 0) count.Add(pod, weights[pod.shape]);
  }
}

void DomainCounts::OnBooking(const Pod& pod, int change) {
  if (is_stale_) return;
  ShapeFeeds& shape = feeds_.Reach(pod.shape);
  const auto catch_up = [&](const std::vector<DomainCount*>& counts, std::size_t& seen) {
    for (; seen < counts.size(); ++seen) {
      const std::int32_t weight = counts[seen]->definition_.weight_of(cluster_.shapes()[pod.shape]);
      if (weight != 0) shape.feeds.push_back({counts[seen], weight});
    }
  };
  catch_up(general_, shape.general_seen);
  if (const AliasId alias = cluster_.shapes()[pod.shape].alias; Index(alias) < of_alias_.size()) {
    catch_up(of_alias_[alias], shape.of_alias_seen);
  }
  for (const auto [count, weight] : shape.feeds) count->Add(pod, weight * change);
}

}  // namespace fakefleet
