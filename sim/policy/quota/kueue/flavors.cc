#include "sim/policy/quota/kueue/flavors.h"

#include <fmt/format.h>

#include "models/kube/constraints.h"
#include "sim/scheduler/node_facts.h"

namespace fakefleet::kueue {
namespace {

// Only the keys that the flavor states count; the others are left to the nodes.
bool Agrees(const PodTemplate& pod, const Labels& labels) {
  for (const auto& [key, value] : pod.node_selector) {
    if (FindLabel(labels, key).value_or(value) != value) return false;
  }
  const auto holds = [&](const Requirement& each) {
    const auto label = labels.find(each.key);
    return label == labels.end() || each.HoldsFor(label->second);
  };
  return pod.node_affinity.required.empty() ||
         std::ranges::any_of(pod.node_affinity.required, [&](const NodeSelectorTerm& term) {
           return std::ranges::all_of(term.expressions, holds);
         });
}

std::string AboveCeiling(const Charges& charges) {
  for (const auto& [quota, amount] : charges) {
    if (amount <= quota->ceiling) continue;
    return fmt::format("it asks for {}, and the queue can never use more than {}", Describe(*quota, amount),
                       Describe(*quota, quota->ceiling));
  }
  return {};
}

}  // namespace

const TopologyRequest* TopologyRequestOf(const PolicyContext& context, PodId pod) {
  const PodSeries& series = context.catalog[context.cluster.pods()[pod].series];
  const JobTemplate& job = *context.catalog[series.job_series].job;
  if (!job.kueue) return nullptr;
  for (std::size_t i = 0; i < std::min(job.roles.size(), job.kueue->topology.size()); ++i) {
    const std::optional<TopologyRequest>& request = job.kueue->topology[i];
    if (&job.roles[i] == series.role && request) return &*request;
  }
  return nullptr;
}

const Resources& FlavorAssigner::RequestsOf(const PodSeries& series) {
  Resources& requests = requests_.Reach(series.shape);
  if (requests.empty()) {
    requests = TotalRequests(*series.pod);
    requests[std::string(kPods)] = {1};
    requests[std::string(kAnyGpu)] = {series.gpus.value};
  }
  return requests;
}

bool FlavorAssigner::DrawsOn(PodId pod, const Flavor& flavor) {
  return std::ranges::any_of(flavor.quotas,
                             [&](const Quota* quota) { return AmountOf(RequestsOf(pod), quota->resource) > Amount{}; });
}

void FlavorAssigner::AddCharges(Flavor& flavor, std::span<const PodId> pods, Charges& charges,
                                std::span<const PodSeriesId> absent) {
  constexpr std::int64_t kLargestCharge = std::int64_t{1} << 60;
  for (Quota* const quota : flavor.quotas) {
    std::int64_t amount = 0;
    const auto add = [&](const PodSeries& series) {
      amount = std::min(kLargestCharge, amount + AmountOf(RequestsOf(series), quota->resource).value);
    };
    for (const PodId pod : pods) add(SeriesOf(pod));
    for (const PodSeriesId series : absent) add(context_.catalog[series]);
    if (amount > 0) charges.push_back({.quota = quota, .amount = amount});
  }
}

std::string FlavorAssigner::Mismatch(const Flavor& flavor, std::span<const PodId> pods) {
  const ResourceFlavor& spec = *flavor.spec;
  for (const PodId id : pods) {
    if (!DrawsOn(id, flavor)) continue;
    const PodTemplate& pod = *SeriesOf(id).pod;
    for (const Taint& taint : spec.taints) {
      if (taint.effect != TaintEffect::kPreferNoSchedule && !AnyTolerates(pod.tolerations, taint) &&
          !AnyTolerates(spec.tolerations, taint)) {
        return fmt::format("it does not tolerate the taint {}", taint.key);
      }
    }
    if (!Agrees(pod, spec.node_labels)) return "its node selector or affinity rules out the flavor's labels";
    const TopologyRequest* const request = TopologyRequestOf(context_, id);
    if (request == nullptr) continue;
    if (spec.topology.empty()) return "it has a topology annotation, which needs a ResourceFlavor with a Topology";
    if (!request->level.empty() && std::ranges::find(spec.topology, request->level) == spec.topology.end()) {
      return fmt::format("the Topology has no level {}", request->level);
    }
  }
  return {};
}

std::string FlavorAssigner::Uncovered(const Queue& queue, std::span<const PodId> pods) {
  if (queue.counts_only_gpus) return {};
  for (const PodId pod : pods) {
    for (const auto& request : RequestsOf(pod)) {
      if (request.second == Amount{} || request.first == kPods || request.first == kAnyGpu) continue;
      const bool is_covered = std::ranges::any_of(queue.spec->groups, [&](const ResourceGroup& group) {
        return !group.empty() && std::ranges::count(group.front().quotas, request.first, &ResourceQuota::resource) > 0;
      });
      if (!is_covered) return fmt::format("it asks for {}, which is not among the coveredResources", request.first);
    }
  }
  return {};
}

Assignments FlavorAssigner::AssignmentsFor(Queue& queue, std::span<const PodId> pods) {
  Assignments assignments{.problem = Uncovered(queue, pods)};
  for (std::vector<Flavor>& group : queue.groups) {
    std::vector<Assignment> open;
    std::vector<std::string> mismatches;
    for (Flavor& flavor : group) {
      Assignment assignment{.flavor = &flavor};
      AddCharges(flavor, pods, assignment.charges);
      if (assignment.charges.empty()) break;
      std::string mismatch = Mismatch(flavor, pods);
      if (mismatch.empty()) mismatch = AboveCeiling(assignment.charges);
      if (mismatch.empty()) {
        open.push_back(std::move(assignment));
      } else {
        mismatches.push_back(queue.counts_only_gpus ? mismatch
                                                    : fmt::format("in flavor {}, {}", flavor.spec->name, mismatch));
      }
    }
    if (!open.empty()) {
      assignments.groups.push_back(std::move(open));
    } else if (assignments.problem.empty()) {
      assignments.problem = fmt::to_string(fmt::join(mismatches, "; "));
    }
  }
  return assignments;
}

std::vector<Flavor*> FlavorAssigner::InUseBy(Queue& queue, std::span<const PodId> placed) {
  const Cluster& cluster = context_.cluster;
  const auto holds_them = [&](const Flavor& flavor) {
    return std::ranges::all_of(placed, [&](PodId pod) {
      return !DrawsOn(pod, flavor) || std::ranges::all_of(flavor.spec->node_labels, [&](const auto& label) {
        return cluster.nodes().Label(cluster.pods()[pod].node, label.first) == label.second;
      });
    });
  };
  std::vector<Flavor*> flavors;
  for (std::vector<Flavor>& group : queue.groups) {
    const auto found = std::ranges::find_if(group, holds_them);
    if (!group.empty()) flavors.push_back(found == group.end() ? &group.front() : &*found);
  }
  return flavors;
}

std::vector<Assignment> FlavorAssigner::ShortOfQuota(Queue& queue, std::span<const PodId> pods) {
  std::vector<Assignment> lacking;
  for (std::vector<Flavor>& group : queue.groups) {
    std::vector<Assignment> open;
    for (Flavor& flavor : group) {
      if (Mismatch(flavor, pods).empty())
        AddCharges(flavor, pods, open.emplace_back(Assignment{.flavor = &flavor}).charges);
    }
    const auto fits = [](const Assignment& assignment) { return Fit(assignment.charges); };
    if (!open.empty() && std::ranges::none_of(open, fits)) lacking.push_back(std::move(open.front()));
  }
  return lacking;
}

ShapeId FlavorAssigner::Amended(ShapeId shape, const ResourceFlavor& flavor, bool with_labels) {
  const auto [entry, is_new] = shapes_.try_emplace({shape, &flavor, with_labels});
  if (is_new) {
    const Shape& before = context_.cluster.shapes()[shape];
    const auto edited = std::make_shared<PodTemplate>(*before.pod);
    if (with_labels) edited->node_selector.insert(flavor.node_labels.begin(), flavor.node_labels.end());
    edited->tolerations.insert(edited->tolerations.end(), flavor.tolerations.begin(), flavor.tolerations.end());
    entry->second = context_.cluster.InternShape(edited, before.namespace_name);
  }
  return entry->second;
}

ShapeId FlavorAssigner::ShapeIn(PodId pod, std::span<Flavor* const> flavors) {
  ShapeId shape = SeriesOf(pod).shape;
  for (const Flavor* const flavor : flavors) {
    const ResourceFlavor& spec = *flavor->spec;
    if ((spec.node_labels.empty() && spec.tolerations.empty()) || !DrawsOn(pod, *flavor)) continue;
    shape = Amended(shape, spec, /*with_labels=*/true);
  }
  return context_.cluster.OwnShape(pod, shape);
}

ShapeId FlavorAssigner::ShapeWhileGated(PodId pod, std::span<const ResourceFlavor* const> flavors) {
  ShapeId shape = SeriesOf(pod).shape;
  for (const ResourceFlavor* const flavor : flavors) {
    if (Agrees(*SeriesOf(pod).pod, flavor->node_labels)) shape = Amended(shape, *flavor, /*with_labels=*/false);
  }
  return context_.cluster.OwnShape(pod, shape);
}

}  // namespace fakefleet::kueue
