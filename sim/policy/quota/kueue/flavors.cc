#include "sim/policy/quota/kueue/flavors.h"

#include <fmt/format.h>

#include "models/kube/tolerations.h"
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

const Resources& Flavors::RequestsOf(PodId pod) {
  const PodSeries& series = SeriesOf(pod);
  Resources& requests = requests_.Reach(series.shape);
  if (requests.empty()) {
    requests = TotalRequests(*series.pod);
    requests[std::string(kPods)] = {1};
    requests[std::string(kAnyGpu)] = {series.gpus.value};
  }
  return requests;
}

bool Flavors::DrawsOn(PodId pod, const FlavorBooks& books) {
  return std::ranges::any_of(
      books.quotas, [&](const Quota& quota) { return AmountOf(RequestsOf(pod), quota.spec->resource) > Amount{}; });
}

void Flavors::AddCharges(FlavorBooks& books, std::span<const PodId> pods, Charges& charges) {
  constexpr std::int64_t kLargestCharge = std::int64_t{1} << 60;
  for (Quota& quota : books.quotas) {
    std::int64_t amount = 0;
    for (const PodId pod : pods) {
      amount = std::min(kLargestCharge, amount + AmountOf(RequestsOf(pod), quota.spec->resource).value);
    }
    if (amount > 0) charges.push_back({.quota = &quota, .amount = amount});
  }
}

std::string Flavors::Objection(const FlavorBooks& books, std::span<const PodId> pods) {
  const ResourceFlavor& flavor = *books.flavor;
  for (const PodId id : pods) {
    if (!DrawsOn(id, books)) continue;
    const PodTemplate& pod = *SeriesOf(id).pod;
    for (const Taint& taint : flavor.taints) {
      if (taint.effect != TaintEffect::kPreferNoSchedule && !AnyTolerates(pod.tolerations, taint) &&
          !AnyTolerates(flavor.tolerations, taint)) {
        return fmt::format("it does not tolerate the taint {}", taint.key);
      }
    }
    if (!Agrees(pod, flavor.node_labels)) return "its node selector or affinity rules out the flavor's labels";
    const TopologyRequest* const request = TopologyRequestOf(context_, id);
    if (request == nullptr) continue;
    if (flavor.topology.empty()) return "it has a topology annotation, which needs a ResourceFlavor with a Topology";
    if (!request->level.empty() && std::ranges::find(flavor.topology, request->level) == flavor.topology.end()) {
      return fmt::format("the Topology has no level {}", request->level);
    }
  }
  return {};
}

std::string Flavors::Uncovered(const QueueBooks& queue, std::span<const PodId> pods) {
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

Options Flavors::OptionsFor(QueueBooks& queue, std::span<const PodId> pods) {
  Options options{.problem = Uncovered(queue, pods)};
  for (std::vector<FlavorBooks>& group : queue.groups) {
    std::vector<Option> open;
    std::vector<std::string> objections;
    for (FlavorBooks& books : group) {
      Option option{.books = &books};
      AddCharges(books, pods, option.charges);
      if (option.charges.empty()) break;
      std::string objection = Objection(books, pods);
      if (objection.empty()) objection = AboveCeiling(option.charges);
      if (objection.empty()) {
        open.push_back(std::move(option));
      } else {
        objections.push_back(queue.counts_only_gpus ? objection
                                                    : fmt::format("in flavor {}, {}", books.flavor->name, objection));
      }
    }
    if (!open.empty()) {
      options.groups.push_back(std::move(open));
    } else if (options.problem.empty()) {
      options.problem = fmt::to_string(fmt::join(objections, "; "));
    }
  }
  return options;
}

std::vector<FlavorBooks*> Flavors::InUseBy(QueueBooks& queue, std::span<const PodId> placed) {
  const Cluster& cluster = context_.cluster;
  const auto holds_them = [&](const FlavorBooks& books) {
    return std::ranges::all_of(placed, [&](PodId pod) {
      return !DrawsOn(pod, books) || std::ranges::all_of(books.flavor->node_labels, [&](const auto& label) {
        return cluster.nodes().Label(cluster.pods()[pod].node, label.first) == label.second;
      });
    });
  };
  std::vector<FlavorBooks*> flavors;
  for (std::vector<FlavorBooks>& group : queue.groups) {
    const auto found = std::ranges::find_if(group, holds_them);
    if (!group.empty()) flavors.push_back(found == group.end() ? &group.front() : &*found);
  }
  return flavors;
}

std::vector<Option> Flavors::ShortOfQuota(QueueBooks& queue, std::span<const PodId> pods) {
  std::vector<Option> lacking;
  for (std::vector<FlavorBooks>& group : queue.groups) {
    std::vector<Option> open;
    for (FlavorBooks& books : group) {
      if (Objection(books, pods).empty()) AddCharges(books, pods, open.emplace_back(Option{.books = &books}).charges);
    }
    const auto fits = [](const Option& option) { return Fit(option.charges); };
    if (!open.empty() && std::ranges::none_of(open, fits)) lacking.push_back(std::move(open.front()));
  }
  return lacking;
}

ShapeId Flavors::Amended(ShapeId shape, const ResourceFlavor& flavor, bool with_labels) {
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

ShapeId Flavors::ShapeIn(PodId pod, std::span<FlavorBooks* const> flavors) {
  ShapeId shape = SeriesOf(pod).shape;
  for (const FlavorBooks* const books : flavors) {
    const ResourceFlavor& flavor = *books->flavor;
    if ((flavor.node_labels.empty() && flavor.tolerations.empty()) || !DrawsOn(pod, *books)) continue;
    shape = Amended(shape, flavor, /*with_labels=*/true);
  }
  return context_.cluster.copy_names().OwnShape(pod, shape);
}

ShapeId Flavors::ShapeWhileGated(PodId pod, std::span<const ResourceFlavor* const> flavors) {
  ShapeId shape = SeriesOf(pod).shape;
  for (const ResourceFlavor* const flavor : flavors) {
    if (Agrees(*SeriesOf(pod).pod, flavor->node_labels)) shape = Amended(shape, *flavor, /*with_labels=*/false);
  }
  return context_.cluster.copy_names().OwnShape(pod, shape);
}

}  // namespace fakefleet::kueue
