#include "sim/ledger/crowding.h"

#include <algorithm>

#include "models/kube/taint_meaning.h"
#include "models/scenario/trace.h"
#include "sim/scheduler/plugins/node_matching.h"

namespace fakefleet {
namespace {

double CardsOffered(const GpuResources& resources, NodeId node, GpuResourceId resource) {
  const GpuResources::OfKind& on = resources.On(node);
  return Cards(on.gpus[resource] - on.uncovered[resource]);
}

// A node that is down or cordoned counts in a load, as it does in the cluster's GPU time.
bool IsKeptForOthers(const PodTemplate& pod, const NodeTemplate& node) {
  return std::ranges::any_of(UntoleratedTaints(pod, node),
                             [](const Taint& taint) { return MeaningOf(taint) != TaintMeaning::kUnwell; });
}

bool KeepsArriving(const Workload& workload) {
  return workload.trace ? !workload.trace->saturate : !std::holds_alternative<AllAtOnce>(workload.arrival);
}

}  // namespace

double Crowding::UnitsPerLargest(NodeId node) {
  const Nodes& nodes = catalog_.cluster().nodes();
  std::optional<double>& known = units_per_largest_.Reach(nodes.KindIdOf(node));
  if (!known) {
    const std::string& name = catalog_.gpu_resources().Name(resource_);
    const GpuShare largest = catalog_.GpusPerUnit(name);
    GpuShare real, if_largest;
    for (const Device& device : nodes.KindOf(node).machine->devices()) {
      if (device.resource != name) continue;
      real += device.share;
      if_largest += largest;
    }
    known = Ratio(Cards(if_largest), Cards(real)).value_or(1);
  }
  return *known;
}

Crowding::Reach Crowding::Measure(std::vector<NodeId> nodes) {
  Reach reach{.nodes = std::move(nodes)};
  for (const NodeId node : reach.nodes) {
    const double cards = CardsOffered(catalog_.gpu_resources(), node, resource_);
    reach.cards += cards;
    reach.room += cards * UnitsPerLargest(node);
  }
  return reach;
}

const Crowding::Reach& Crowding::All() {
  if (!all_) {
    std::vector<NodeId> nodes;
    for (const NodeId node : catalog_.cluster().nodes().ids()) {
      if (CardsOffered(catalog_.gpu_resources(), node, resource_) > 0) nodes.push_back(node);
    }
    all_ = Measure(std::move(nodes));
  }
  return *all_;
}

// Pods that no node allows may be waiting for an event, so they count against all.
const Crowding::Reach& Crowding::ReachOf(const PodSeries& pods) {
  const Nodes& nodes = catalog_.cluster().nodes();
  const PodTemplate& pod = *pods.pod;
  const auto [entry, is_new] =
      reaches_.try_emplace({catalog_.cluster().shapes()[pods.shape].rules, pod.needs_whole_cards, pods.named_node});
  if (is_new && pods.named_node != kNo<NodeId>) {
    entry->second = Measure({pods.named_node});
  } else if (is_new) {
    NodeMatcher matcher(pod, nodes);
    std::vector<NodeId> allowed = All().nodes;
    std::erase_if(allowed, [&](NodeId node) {
      const auto [selected, tolerated] = matcher.Of(node);
      const NodeKind& kind = nodes.KindOf(node);
      return !selected || (!tolerated && IsKeptForOthers(pod, kind.node())) ||
             (pod.needs_whole_cards && kind.machine->OffersPartsOfCards(pod.gpu_resource));
    });
    if (allowed.size() < All().nodes.size()) entry->second = Measure(std::move(allowed));
  }
  return entry->second.cards > 0 ? entry->second : All();
}

double Crowding::Factor(const Asked& asked) {
  if (asked.empty() || All().cards == 0) return 1;
  const Reach& all = All();
  struct Group {
    const Reach* reach;
    double cards = 0;
    bool keeps_arriving = false;
  };
  std::vector<Group> groups;
  std::map<const Reach*, std::size_t> positions;
  double uncorrected = 0, corrected = 0;
  for (const auto& [id, amount] : asked) {
    const JobSeries& series = catalog_[id];
    // A lone manifest that is tied to a node says nothing of how loaded the cluster is.
    const bool narrows = series.workload->copies || series.workload->trace;
    for (std::size_t role = 0; role < series.job->roles.size(); ++role) {
      const PodSeries& pods = catalog_[series.RoleAt(role)];
      const GpuShare of_role = pods.shares[resource_] * series.job->roles[role].replicas * series.job->groups_at_once();
      if (of_role == GpuShare{}) continue;
      const Reach& own = narrows || all.room != all.cards ? ReachOf(pods) : all;
      const double gpus = amount * Cards(of_role) / Cards(series.shares[resource_]);
      const double cards = pods.pod->needs_whole_cards ? gpus : gpus * (own.cards / own.room);
      uncorrected += gpus;
      corrected += cards;
      const auto [position, is_new] = positions.try_emplace(narrows ? &own : &all, groups.size());
      if (is_new) groups.push_back({.reach = position->first});
      groups[position->second].cards += cards;
      groups[position->second].keeps_arriving |= KeepsArriving(*series.workload);
    }
  }
  if (uncorrected == 0) return 1;

  double usable = all.cards;
  if (!positions.contains(&all)) {
    std::vector<NodeId> any;
    for (const Group& group : groups) any.insert(any.end(), group.reach->nodes.begin(), group.reach->nodes.end());
    std::ranges::sort(any);
    any.erase(std::unique(any.begin(), any.end()), any.end());
    usable = Measure(std::move(any)).cards;
  }
  double most = corrected * (all.cards / usable);
  for (const Group& outer : groups) {
    if (!outer.keeps_arriving || outer.reach == &all) continue;
    const auto is_within = [&](NodeId node) { return std::ranges::binary_search(outer.reach->nodes, node); };
    double confined = 0;
    for (const Group& inner : groups) confined += std::ranges::all_of(inner.reach->nodes, is_within) ? inner.cards : 0;
    most = std::max(most, confined * (all.cards / outer.reach->cards));
  }
  return most / uncorrected;
}

}  // namespace fakefleet
