#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "fake_devices/vendor.h"
#include "models/scenario/trace.h"
#include "sim/scheduler/plugins/node_matching.h"
#include "sim/simulate.h"

namespace fakefleet {
namespace {

constexpr std::string_view kWholeInWords = "a whole card";

std::string PartInWords(const Machine& machine, const Device& device, std::optional<double> asked = {},
                        bool is_fraction = false) {
  const CardPart part = PartOf(machine, device);
  // A fraction is of a device, and millicores are of a card.
  const double cards = asked.value_or(1) * (asked && !is_fraction ? 1 : Cards(device.share));
  if (cards == 1) return std::string(kWholeInWords);
  const bool is_shared = part.is_instance ? part.takes_turns || asked : part.way.empty();
  return fmt::format("{:.3g}% of a card by {}{}{}", 100 * cards, part.way, is_shared && part.is_instance ? " and " : "",
                     is_shared ? "sharing" : "");
}

bool HasWorkToFinish(const Workload& workload) {
  return !workload.history.finished &&
         (workload.trace ? !workload.trace->saturate : workload.duration != DurationModel{FixedDuration{}});
}

// The GPU devices of every node, in every way in which the scenario divides them.
class PartSurvey {
 public:
  explicit PartSurvey(const Scenario& scenario)
      : scenario_(scenario), fleet_(FleetOf(scenario)), nodes_(fleet_, resources_) {
    for (const NodeKindId kind : IdsBelow<NodeKindId>(nodes_.kind_count())) {
      const Machine& machine = *nodes_.Kind(kind).machine;
      for (const Device& device : machine.devices()) {
        if (device.share == GpuShare{}) continue;
        Stock& stock = stocks_[device.resource];
        Stock::OfKind& here = stock.by_kind[kind];
        if (here.count++ > 0) continue;
        here.device = &device;
        stock.parts.insert(PartInWords(machine, device));
      }
    }
  }

  // `counts_fraction` is false where the pod's duration is already that on its fraction of a device.
  void Find(const PodTemplate& pod, const std::string& node_name, bool counts_fraction, OfferedParts& into) const {
    Resources requests = TotalRequests(pod);
    if (pod.gpu_milli > 0) requests[pod.gpu_resource] = Amount{1};
    const std::optional<double> asked = counts_fraction ? AskedPartOfCard(pod) : std::nullopt;
    for (const auto& [resource, amount] : requests) {
      const auto stock = stocks_.find(resource);
      if (stock != stocks_.end() && amount > Amount{}) Count(pod, node_name, stock->second, amount, asked, into.shares);
    }
    double all = 0;
    for (const auto& [part, count] : into.shares) all += count;
    for (auto& [part, share] : into.shares) {
      share /= all;
      into.are_all_whole &= part == kWholeInWords;
    }
  }

 private:
  struct Stock {
    struct OfKind {
      const Device* device = nullptr;
      std::int64_t count = 0;
    };
    std::map<NodeKindId, OfKind> by_kind;
    std::set<std::string> parts;
  };

  static Scenario FleetOf(const Scenario& scenario) {
    Scenario fleet{.topology = scenario.topology, .node_groups = scenario.node_groups};
    std::ranges::move(PoolsAfterEvents(scenario), std::back_inserter(fleet.node_groups));
    return fleet;
  }

  void Count(const PodTemplate& pod, const std::string& node_name, const Stock& stock, Amount amount,
             std::optional<double> asked, std::map<std::string, double>& counts) const {
    NodeMatcher matcher(pod, nodes_);
    std::map<NodeKindId, std::int64_t> open_nodes;
    const auto admit = [&](NodeId node, bool is_named) {
      const auto here = stock.by_kind.find(nodes_.KindIdOf(node));
      if (here == stock.by_kind.end() || here->second.count < amount.value) return;
      const Device& device = *here->second.device;
      if (pod.needs_whole_cards && device.resource == pod.gpu_resource && device.share < kWholeCard) return;
      // Kueue's flavors add tolerations.
      const auto [selected, tolerated] = matcher.Of(node);
      if (is_named || (selected && (tolerated || scenario_.kueue))) ++open_nodes[here->first];
    };
    if (const std::string& name = node_name.empty() ? pod.node_name : node_name; !name.empty()) {
      if (const std::optional<NodeId> node = nodes_.Find(name)) admit(*node, true);
    } else {
      for (const NodeId node : nodes_.ids()) {
        admit(node, false);
        if (stock.parts.size() == 1 && !open_nodes.empty()) break;  // The other nodes have no other part.
      }
    }
    for (const auto& [kind, count] : open_nodes) {
      const Stock::OfKind& here = stock.by_kind.at(kind);
      counts[PartInWords(*nodes_.Kind(kind).machine, *here.device, asked, pod.gpu_milli > 0)] +=
          static_cast<double>(count * here.count);
    }
  }

  const Scenario& scenario_;
  Scenario fleet_;
  ResourceTable resources_;
  Nodes nodes_;
  std::map<std::string, Stock, std::less<>> stocks_;
};

// The pods of a mix or a trace have no roles that last from one scenario to another, so they go by what they ask for.
std::string AskInWords(const PodTemplate& pod) {
  std::string words = pod.needs_whole_cards ? "whole" : "any";
  for (const auto& [resource, amount] : TotalRequests(pod)) {
    // The resource that a bare count of GPUs stands for depends on the nodes.
    const std::string_view name = resource == pod.gpu_resource ? std::string_view("gpus") : resource;
    if (IsExtendedResource(resource)) words += fmt::format(" {}={}", name, amount.value);
  }
  for (const NodeSelectorTerm& term : pod.node_affinity.required) {
    for (const Requirement& each : term.expressions) words += fmt::format(" {}", fmt::join(each.values, "|"));
  }
  return words;
}

}  // namespace

std::vector<OfferedParts> PartsOnOffer(const Scenario& scenario) {
  std::vector<OfferedParts> offered;
  if (std::ranges::none_of(scenario.workloads, HasWorkToFinish)) return offered;
  const PartSurvey survey(scenario);
  for (const Workload& workload : scenario.workloads) {
    if (!HasWorkToFinish(workload)) continue;
    std::map<std::string, const PodTemplate*> kinds;
    if (workload.mix.empty()) {
      for (const Role& role : workload.job->roles) kinds.emplace(role.suffix, role.pod.get());
    }
    for (const JobVariant& variant : workload.mix) {
      for (const Role& role : variant.job->roles) kinds.emplace(AskInWords(*role.pod), role.pod.get());
    }
    for (const auto& [name, pod] : kinds) {
      OfferedParts parts{.workload = &workload, .pods = name};
      survey.Find(*pod, workload.node_name, /*counts_fraction=*/!workload.trace, parts);
      if (!parts.shares.empty()) offered.push_back(std::move(parts));
    }
  }
  return offered;
}

}  // namespace fakefleet
