#include "sim/explain/pod/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "models/core/ascii.h"
#include "models/core/nearest.h"
#include "models/hardware/gpu_vendors.h"
#include "models/kube/constraints.h"
#include "models/kube/taint_meaning.h"
#include "sim/explain/off_limits.h"

namespace fakefleet {
namespace {

void DropGatesAndNodeName(const PendingPod& pod, Plan& plan) {
  if (!pod.is_held()) return;
  // Without Kueue's gate a pod would run outside its quota.
  if (const auto& gates = pod.spec().scheduling_gates; !gates.empty() && std::ranges::none_of(gates, IsKueueGate)) {
    plan.Add({"remove-gates",
              fmt::format("remove the scheduling gate{} {}", Plural(gates.size()), fmt::join(gates, ", ")),
              [](PodTemplate& spec) { spec.scheduling_gates.clear(); }});
  }
  if (!pod.spec().node_name.empty() && !ServesItsNode(pod.engine().context(), pod.id())) {
    plan.Add({"drop-node-name", fmt::format("drop nodeName: {}, which is no node of the cluster", pod.spec().node_name),
              [](PodTemplate& spec) { spec.node_name.clear(); }});
  }
}

// To the filters, tolerating a taint is the same as its being gone.
Edit Lift(std::string kind, std::string words, const std::set<std::string>& keys) {
  return {.kind = std::move(kind),
          .words = std::move(words),
          .apply =
              [keys](PodTemplate& spec) {
                for (const std::string& key : keys) spec.tolerations.push_back({.key = key, .any_value = true});
              },
          .subject = fmt::to_string(fmt::join(keys, " ")),
          .mend =
              [keys](NodeTemplate& node) {
                std::erase_if(node.taints, [&](const Taint& taint) { return keys.contains(taint.key); });
                if (keys.contains(std::string(kCordonTaint))) node.unschedulable = false;
              }};
}

void PassTaints(const PendingPod& pod, Plan& plan) {
  const Nodes& nodes = pod.cluster().nodes();
  const Taint cordon{.key = std::string(kCordonTaint)};
  std::set<std::string> faults;
  if (nodes.KindOf(plan.node).node().unschedulable && !AnyTolerates(plan.edited.tolerations, cordon))
    faults.insert(cordon.key);
  for (const Taint& taint : UntoleratedTaints(pod.spec(), nodes.KindOf(plan.node).node())) {
    const TaintMeaning meaning = MeaningOf(taint);
    if (meaning == TaintMeaning::kUnwell) faults.insert(taint.key);
    if (meaning != TaintMeaning::kDedicated) continue;
    plan.Add({"toleration", "tolerate the taint " + Spell(taint), [taint](PodTemplate& spec) {
                spec.tolerations.push_back({.key = taint.key, .value = taint.value, .effect = taint.effect});
              }});
  }
  if (faults.empty()) return;
  std::set<std::string> marks = faults;
  const bool is_cordoned = marks.erase(cordon.key) > 0;
  const std::string name = nodes.Name(plan.node);
  plan.Add(marks.empty() ? Lift("uncordon", "uncordon " + name, faults)
                         : Lift("mend-node",
                                fmt::format("mend {}, which is marked {}{}", name, fmt::join(marks, " and "),
                                            is_cordoned ? ", and only then lift its cordon" : ""),
                                faults));
}

void DropRequirement(std::vector<NodeSelectorTerm>& terms, std::size_t index, const Requirement& requirement) {
  if (index >= terms.size()) return;
  std::erase(terms[index].expressions, requirement);
  std::erase(terms[index].fields, requirement);
  // An empty term would match no node, where the point is to match them all.
  if (terms[index].expressions.empty() && terms[index].fields.empty()) terms.clear();
}

void DropNodeRules(const PendingPod& pod, Plan& plan) {
  if (ServesItsNode(pod.engine().context(), pod.id())) return;
  for (const auto& entry : UnmatchedEntries(pod.spec().node_selector, pod.cluster().nodes(), plan.node)) {
    if (!pod.own_spec().node_selector.contains(entry.first)) continue;  // Its flavor adds that one.
    plan.Add({"drop-selector", fmt::format("drop {}={} from the nodeSelector", entry.first, entry.second),
              [key = entry.first](PodTemplate& spec) { spec.node_selector.erase(key); }});
  }
  const NearMiss miss = NearestTerm(pod.spec().node_affinity.required, pod.cluster().nodes(), plan.node);
  for (const auto* failed : {&miss.failed.expressions, &miss.failed.fields}) {
    for (const Requirement& each : *failed) {
      plan.Add(
          {"drop-node-affinity", fmt::format("drop {} from the node affinity", Spell(each)),
           [each, term = miss.term](PodTemplate& spec) { DropRequirement(spec.node_affinity.required, term, each); }});
    }
  }
}

void DropNeighbourRules(const PendingPod& pod, Plan& plan) {
  for (auto& [kind, words, apply] : pod.plugins().Relax(pod.spec(), plan.node)) {
    plan.Add({std::move(kind), std::move(words), std::move(apply)});
  }
}

std::string_view Domain(std::string_view name) { return name.substr(0, name.find('/')); }
std::string_view Device(std::string_view name) { return name.substr(name.find('/') + 1); }

enum class Unit : std::uint8_t { kGpu, kOtherDevice, kMeasure };

// A measure is so many bytes, cores or per cent of a device. Kubernetes knows no units, so only the name tells.
Unit UnitOf(std::string_view name) {
  const std::string device = ascii::Lowercase(Device(name));
  const auto has_any = [&device](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [&device](std::string_view word) { return device.find(word) != std::string::npos; });
  };
  if (has_any({"mem", "vram", "core", "milli", "percent", "ratio", "tiles", "priority", "epc", "monitoring"})) {
    return Unit::kMeasure;
  }
  return SoundsLikeGpu(device) ? Unit::kGpu : Unit::kOtherDevice;
}

// Whether an amount of the one means the same of the other: a slip of the finger, or a like device.
bool AreAlike(std::string_view asked, std::string_view offered) {
  const Unit unit = UnitOf(asked);
  if ((unit == Unit::kMeasure) != (UnitOf(offered) == Unit::kMeasure)) return false;
  if (IsWithinSlips(asked, offered, 1)) return true;
  if (unit == Unit::kMeasure || unit != UnitOf(offered)) return false;
  return Domain(asked) == Domain(offered) || Device(asked) == Device(offered) ||
         Nearest(asked, std::array{offered}).has_value();
}

bool AsksForBoth(const PodTemplate& pod, const std::string& one, const std::string& other) {
  return std::ranges::any_of(pod.containers, [&](const Container& container) {
    return AmountOf(container.requests, one) > Amount{} && AmountOf(container.requests, other) > Amount{};
  });
}

void Rename(PodTemplate& pod, const std::string& from, const std::string& to) {
  for (Container& container : pod.containers) {
    if (const auto request = container.requests.extract(from)) container.requests[to] += request.mapped();
  }
}

// The most alike of the resources that the node has free, preferring one of which it has enough.
std::optional<std::string> Substitute(Cluster& cluster, const Plan& plan, const std::string& asked, Amount need) {
  const NodeId node = plan.node;
  std::optional<std::pair<std::pair<bool, std::size_t>, std::string>> best;
  for (const auto& [offered, all] : cluster.nodes().KindOf(node).node().allocatable) {
    if (all == Amount{} || offered == asked || !IsExtendedResource(offered) || !AreAlike(asked, offered)) continue;
    if (AsksForBoth(plan.edited, asked, offered)) continue;  // The two amounts would be added up.
    const Amount free = cluster.Free(node, cluster.ResourceNamed(offered));
    const std::pair rank(free < need, EditDistance(asked, offered));
    if (free > Amount{} && (!best || rank < best->first)) best.emplace(rank, offered);
  }
  return best ? std::optional(best->second) : std::nullopt;
}

void SwapResources(const PendingPod& pod, Plan& plan) {
  Cluster& cluster = pod.cluster();
  for (const auto& [asked, need] : TotalRequests(pod.spec())) {
    if (need == Amount{} || !IsExtendedResource(asked)) continue;
    if (cluster.Free(plan.node, cluster.ResourceNamed(asked)) >= need) continue;
    if (const auto other = Substitute(cluster, plan, asked, need)) {
      plan.Add({"other-resource", fmt::format("ask for {} instead of {}", *other, asked),
                [from = asked, to = *other](PodTemplate& spec) { Rename(spec, from, to); }});
    }
  }
}

// Takes from the last containers first. An init container runs beside the sidecars listed before it.
void CapRequest(PodTemplate& pod, const std::string& resource, Amount most) {
  Amount left = std::max(most - AmountOf(pod.overhead, resource), Amount{});
  if (const auto own = pod.resources.requests.find(resource); own != pod.resources.requests.end()) {
    own->second = std::min(own->second, left);
  }
  for (Container& container : pod.containers) {
    const auto request = container.requests.find(resource);
    if (request == container.requests.end()) continue;
    request->second = std::min(request->second, left);
    if (container.kind != ContainerKind::kInit) left -= request->second;
  }
}

void ShrinkRequests(const PendingPod& pod, Plan& plan) {
  Cluster& cluster = pod.cluster();
  for (const auto& request : TotalRequests(plan.edited)) {
    const std::string& name = request.first;
    const Amount need = request.second;
    if (need == Amount{}) continue;
    const Amount free = cluster.Free(plan.node, cluster.ResourceNamed(name));
    // Doing without a resource altogether is no small change.
    if (free >= need || free <= AmountOf(plan.edited.overhead, name)) continue;
    plan.Add({.kind = "smaller-request",
              .words = fmt::format("ask for {} {} instead of {}", FormatQuantity(name, free), name,
                                   FormatQuantity(name, need)),
              .apply = [name, free](PodTemplate& spec) { CapRequest(spec, name, free); },
              .subject = name,
              .loss = 1 - static_cast<double>(free.value) / static_cast<double>(need.value)});
  }
}

}  // namespace

Plan PlanFor(const PendingPod& pod, NodeId node, bool may_swap_resources) {
  Plan plan{.node = node, .edited = pod.spec()};
  DropGatesAndNodeName(pod, plan);
  PassTaints(pod, plan);
  DropNodeRules(pod, plan);
  DropNeighbourRules(pod, plan);
  if (may_swap_resources) SwapResources(pod, plan);
  ShrinkRequests(pod, plan);
  return plan;
}

}  // namespace fakefleet
