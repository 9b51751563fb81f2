#include "scenarios/scenario/twins.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "models/core/ascii.h"
#include "models/kube/storage.h"
#include "models/scenario/kueue_config.h"
#include "models/scenario/limits.h"
#include "models/scenario/name_labels.h"

namespace fakefleet {
namespace {

// Calls `visit` with each label and value by which the pod chooses nodes. A node's name counts as its hostname.
template <typename Pod, typename Visit>
void ForEachNodeChoice(Pod& pod, Visit visit) {
  const auto visit_term = [&](auto& term) {
    for (auto& rule : term.expressions) {
      for (auto& value : rule.values) visit(rule.key, value);
    }
    for (auto& rule : term.fields) {
      for (auto& value : rule.values) visit(kHostnameLabel, value);
    }
  };
  if (!pod.node_name.empty()) visit(kHostnameLabel, pod.node_name);
  for (auto& [key, value] : pod.node_selector) visit(key, value);
  for (auto& term : pod.node_affinity.required) visit_term(term);
  for (auto& preferred : pod.node_affinity.preferred) visit_term(preferred.term);
}

// Makes the twins of manifests, and lets those that shared a template go on sharing one.
class WorkloadTwins {
 public:
  WorkloadTwins(const Scenario& scenario, const PlaceTwins& places) : places_(&places) {
    // A twin differs from its original in the labels in which a copy would.
    Scenario as_copies = scenario;
    for (Workload& workload : as_copies.workloads) {
      if (!std::exchange(workload.copies, true)) workload.manifest_name = workload.name;
    }
    for (auto& [workload, names] : FindNameLabels(as_copies)) {
      if (names.are_selected) name_labels_[workload->job.get()] = std::move(names.labels);
    }
  }

  Workload Of(Workload workload, std::uint32_t twin) {
    const JobTemplate* named_after = workload.job.get();
    if (workload.adoption) {
      Adoption& adoption = *workload.adoption;
      named_after = adoption.owner.get();
      if (!named_after->is_per_node()) adoption.owner = JobOf(*named_after, named_after, twin);
      MoveNode(adoption.node, twin);
    }
    workload.name = TwinName(workload.name, twin);
    workload.job = JobOf(*workload.job, named_after, twin);
    MoveNode(workload.node_name, twin);
    MoveNode(workload.history.nominated_node, twin);
    return workload;
  }

 private:
  void MoveNode(std::string& node, std::uint32_t twin) const {
    if (!node.empty()) node = places_->Of(kHostnameLabel, node, twin).value_or(node);
  }

  std::shared_ptr<const JobTemplate> JobOf(const JobTemplate& original, const JobTemplate* named_after,
                                           std::uint32_t twin) {
    std::shared_ptr<const JobTemplate>& known = jobs_[{&original, twin}];
    if (known) return known;
    JobTemplate job = original;
    job.gang.group = TwinName(job.gang.group, twin);
    if (!job.serves_its_node()) job.owner_reference = TwinName(job.owner_reference, twin);
    const auto names = name_labels_.find(named_after);
    for (Role& role : job.roles) {
      if (names == name_labels_.end() && !places_->AreNamedBy(*role.pod)) continue;
      PodTemplate pod = *role.pod;
      if (names != name_labels_.end()) {
        pod = WithName(std::move(pod), names->second, TwinName(names->second.begin()->second, twin));
      }
      places_->Move(pod, twin);
      role.pod = std::make_shared<const PodTemplate>(std::move(pod));
    }
    return known = std::make_shared<const JobTemplate>(std::move(job));
  }

  const PlaceTwins* places_;
  std::map<const JobTemplate*, std::set<Label>> name_labels_;
  std::map<std::pair<const JobTemplate*, std::uint32_t>, std::shared_ptr<const JobTemplate>> jobs_;
};

}  // namespace

std::string TwinName(const std::string& name, std::uint32_t twin) {
  return twin == 0 || name.empty() ? name : fmt::format("{}-x{}", name, twin + 1);
}

std::uint32_t TimesFactor(std::uint64_t count, double factor) {
  const double product = std::round(static_cast<double>(count) * factor);
  return count == 0 ? 0 : static_cast<std::uint32_t>(std::clamp(product, 1.0, 2.0 * kMostPods));
}

PlaceTwins::PlaceTwins(Scenario& scenario, double factor)
    : keys_{std::string(kHostnameLabel), scenario.topology.rack, scenario.topology.block} {
  if (scenario.kueue) {
    for (const auto& [name, flavor] : scenario.kueue->flavors)
      keys_.insert(flavor.topology.begin(), flavor.topology.end());
  }
  for (const std::string_view zone : kZoneLabels)
    keys_.erase(std::string(zone));  // A larger cluster has the same zones.

  std::map<std::pair<Resources, std::vector<Taint>>, std::uint64_t> alike;
  std::vector<NodeGroup> groups;
  for (NodeGroup& group : scenario.node_groups) {
    if (group.is_pool) {
      MultiplyPool(groups.emplace_back(std::move(group)), factor, scenario.topology);
      continue;
    }
    const std::uint64_t earlier = alike[{group.node.allocatable, group.node.taints}]++;
    const std::uint32_t twins = TimesFactor(earlier + 1, factor) - TimesFactor(earlier, factor);
    counts_.try_emplace({std::string(kHostnameLabel), group.name});
    for (const std::string& key : keys_) {
      if (const auto value = FindLabel(group.node.labels, key)) counts_.try_emplace({key, std::string(*value)});
    }
    for (std::uint32_t twin = 0; twin < twins; ++twin) groups.push_back(TwinOf(group, twin));
  }
  scenario.node_groups = std::move(groups);
}

void PlaceTwins::MultiplyPool(NodeGroup& pool, double factor, const TopologyLabels& topology) {
  const std::uint64_t all = pool.count, first = all - pool.added_later;
  const std::uint32_t new_first = TimesFactor(first, factor);
  pool.count = TimesFactor(all, factor);
  pool.added_later = pool.count - new_first;
  const std::string hostname(kHostnameLabel);
  numbered_.push_back({hostname, pool.name + "-", 0, first, 0, new_first});
  numbered_.push_back({hostname, pool.name + "-", first, all - first, new_first, pool.added_later});
  const auto add = [&](const std::string& key, const char* word, std::uint64_t nodes) {
    if (nodes == 0) return;
    numbered_.push_back({key, pool.name + word, 0, (all + nodes - 1) / nodes, 0, (pool.count + nodes - 1) / nodes});
  };
  add(topology.rack, "-rack-", pool.nodes_per_rack);
  add(topology.block, "-block-", std::uint64_t{pool.nodes_per_rack} * pool.racks_per_block);
}

NodeGroup PlaceTwins::TwinOf(NodeGroup node, std::uint32_t twin) {
  const auto rename = [&](std::string_view key, std::string& value) {
    std::uint32_t& count = counts_[{std::string(key), value}];
    count = std::max(count, twin + 1);
    value = TwinName(value, twin);
  };
  rename(kHostnameLabel, node.name);
  for (auto& [key, value] : node.node.labels) {
    if (keys_.contains(key)) rename(key, value);
  }
  return node;
}

bool PlaceTwins::IsPlace(std::string_view key, const std::string& value) const {
  return key == kHostnameLabel || Of(key, value, 1) != value;
}

std::optional<std::string> PlaceTwins::Of(std::string_view key, const std::string& value, std::uint32_t twin) const {
  if (!keys_.contains(key)) return value;
  if (const auto count = counts_.find({std::string(key), value}); count != counts_.end()) {
    return twin < count->second ? std::optional(TwinName(value, twin)) : std::nullopt;
  }
  for (const Numbered& places : numbered_) {
    if (places.key != key || !value.starts_with(places.prefix)) continue;
    const auto number = ascii::ParseIndex(std::string_view(value).substr(places.prefix.size()));
    if (!number || *number < places.first || *number >= places.first + places.count) continue;
    const std::uint64_t offset = *number - places.first + (twin * places.count);
    if (offset >= places.new_count) return std::nullopt;
    return fmt::format("{}{}", places.prefix, places.new_first + offset);
  }
  return value;
}

bool PlaceTwins::AreNamedBy(const PodTemplate& pod) const {
  bool found = false;
  ForEachNodeChoice(pod, [&](std::string_view key, const std::string& value) { found = found || IsPlace(key, value); });
  return found;
}

void PlaceTwins::Move(PodTemplate& pod, std::uint32_t twin) const {
  ForEachNodeChoice(pod,
                    [&](std::string_view key, std::string& value) { value = Of(key, value, twin).value_or(value); });
}

std::vector<bool> FindTwinned(const std::vector<Workload>& workloads) {
  std::set<const JobTemplate*> owners;
  for (const Workload& workload : workloads) {
    if (workload.adoption) owners.insert(workload.adoption->owner.get());
  }
  std::vector<bool> twinned;
  twinned.reserve(workloads.size());
  for (const Workload& workload : workloads) {
    const JobTemplate& job = *workload.job;
    twinned.push_back(!workload.copies && !job.is_per_node() && (job.runs_to_completion() || owners.contains(&job)));
  }
  return twinned;
}

void AddTwins(Scenario& scenario, const std::vector<bool>& twinned, std::uint32_t count, const PlaceTwins& places) {
  WorkloadTwins twins(scenario, places);
  std::vector<Workload> all;
  for (std::size_t i = 0; i < twinned.size(); ++i) {
    all.push_back(scenario.workloads[i]);
    for (std::uint32_t twin = 1; twinned[i] && twin < count; ++twin)
      all.push_back(twins.Of(scenario.workloads[i], twin));
  }
  scenario.workloads = std::move(all);
}

}  // namespace fakefleet
