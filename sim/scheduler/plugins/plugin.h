#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "sim/scheduler/plugins/handle.h"

namespace fakefleet {

inline NodeAs AsItIs(const Nodes& nodes, NodeId node) { return {node, nodes.KindIdOf(node)}; }

// What a plugin's filter and score read besides the pod. It decides which short cuts may be taken for the pods that the
// plugin is active for. To claim more than is read is always right, and only slower.
enum class Reads : std::uint8_t {
  kNodeKind,  // What like nodes have in common: taints, devices, images and their pool's labels.
  kNodeName,  // Also the node's name, and the labels that differ within a pool, such as its rack.
  kNodePods,  // Also the pods that are booked on the node.
  kDomains,   // Nothing but counts of pods in topology domains, which the plugin lists.
  kCluster,   // Anything.
};

// Why a filter refuses a node. Define each as a constant, since they are told apart by address.
struct FilterReason {
  enum class Cause : std::uint8_t {
    kUnresolvable,  // No eviction could help.
    kCrowding,      // An eviction could, but a pod that runs there already may stay.
    kConflict,      // An eviction could, and the two pods must never run at once.
  };
  std::string_view text;  // As in kube-scheduler's message.
  Cause cause;
  const FilterReason* also = nullptr;  // If the filter gives two reasons at once.
};

// What the filters make of a node: kFeasible, or the first reason against it.
class Verdict {
 public:
  static const Verdict kFeasible;

  constexpr Verdict() = default;
  constexpr Verdict(const FilterReason& reason) : reason_(&reason) {}  // NOLINT(google-explicit-constructor)
  Verdict(FilterReason&&) = delete;
  bool operator==(const Verdict&) const = default;

  [[nodiscard]] std::string_view text() const { return reason_ == nullptr ? "" : reason_->text; }
  [[nodiscard]] Verdict also() const {
    return reason_ == nullptr || reason_->also == nullptr ? Verdict{} : *reason_->also;
  }
  [[nodiscard]] bool is_conflict() const { return Is(FilterReason::Cause::kConflict); }
  [[nodiscard]] bool eviction_could_help() const { return Is(FilterReason::Cause::kCrowding) || is_conflict(); }

 private:
  [[nodiscard]] bool Is(FilterReason::Cause cause) const { return reason_ != nullptr && reason_->cause == cause; }

  const FilterReason* reason_ = nullptr;
};
inline constexpr Verdict Verdict::kFeasible{};

// What a plugin can tell before any node is tried.
struct PreFilterResult {
  std::vector<NodeId> nodes;  // No other node can pass. Sorted.
  // The verdict on the others, which kube-scheduler then does not look at. kFeasible: the list is only our short cut.
  Verdict others;
  std::string refusal;  // If set, the pod is refused with this message. Then `nodes` is empty, and `others` set.

  [[nodiscard]] bool by_name() const { return others != Verdict::kFeasible; }
  [[nodiscard]] bool Excludes(NodeId node) const { return by_name() && !std::ranges::binary_search(nodes, node); }
};

// For `explain`: a node that a filter has refused.
struct Rejection {
  NodeId node;
  Verdict verdict;
  std::span<const ResourceId> shortages;
  const PodTemplate& pod;  // As the user knows it.
};

// For `explain`: a change to a pod's spec that takes one rule out of its way.
struct Relaxation {
  std::string kind, words;  // As in Suggestion.
  std::function<void(PodTemplate&)> apply;
};

// One plugin, made ready for the pods of one shape. It is dropped if it neither filters nor scores them.
class ShapePlugin {
 public:
  enum class Scoring : std::uint8_t {
    kNone,
    kByNode,      // Each node's score stands alone.
    kNormalised,  // It depends on which other nodes are feasible.
  };
  struct Traits {
    bool filters = true;
    Scoring scoring = Scoring::kNone;
    std::optional<Reads> reads;  // If it reads less for this shape than its PluginSpec says.
    bool waits_for_pods = true;  // Whether binding another pod may let this one in. Freeing a node always may.
    bool keeps_apart = false;    // Whether two such pods are sure not to share a node.
  };

  // Both must outlive it.
  ShapePlugin(const Shape& shape, PluginHandle& handle) : shape_(shape), cluster_(handle.cluster()) {}
  ShapePlugin(const ShapePlugin&) = delete;
  ShapePlugin& operator=(const ShapePlugin&) = delete;
  virtual ~ShapePlugin() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }

  // Asked once, so the answer must not depend on bookings.
  [[nodiscard]] virtual std::optional<PreFilterResult> PreFilter() const { return std::nullopt; }
  [[nodiscard]] virtual Verdict Filter(NodeAs /*node*/) const { return Verdict::kFeasible; }
  // With `waits_for_pods`: whether binding a pod of that shape, anywhere, may let this one in.
  [[nodiscard]] virtual bool WaitsFor(const Shape& /*other*/) const { return true; }

  // 0 to 100, unless Normalise makes it so.
  [[nodiscard]] virtual std::int32_t Score(NodeAs /*node*/) const { return 0; }
  virtual void Normalise(std::span<std::int32_t> /*scores*/) const {}

  // A plugin that reads kDomains appends the bounds that make up its filter, and the counts that it scores by.
  virtual void ListBounds(std::vector<CountBound>& /*bounds*/) const {}
  virtual void ListScoredCounts(std::vector<ScoredCount>& /*counts*/) const {}
  // Both steps of scoring at once, for one that reads other pods. Returns false if it is skipped. If `nodes` only stand
  // for the sample, `domains` says how many the sample has, for each scored count.
  [[nodiscard]] virtual bool ScoreAll(std::span<const NodeId> nodes, std::span<std::int32_t> scores,
                                      std::span<const std::size_t> /*domains*/) const {
    for (std::size_t i = 0; i < nodes.size(); ++i) scores[i] = Score(AsItIs(cluster_.nodes(), nodes[i]));
    Normalise(scores);
    return true;
  }

  // The figures or names behind its refusal.
  [[nodiscard]] virtual std::vector<std::string> Explain(const Rejection& /*rejection*/) const { return {}; }
  // Changes to `pod`, a spec of this shape, that would together get it past this filter on the node.
  [[nodiscard]] virtual std::vector<Relaxation> Relax(const PodTemplate& /*pod*/, NodeId /*node*/) const { return {}; }

 protected:
  [[nodiscard]] const NodeTemplate& ObjectOf(NodeAs node) const { return cluster_.nodes().Kind(node.kind).node(); }

  const Shape& shape_;
  const Cluster& cluster_;
  Traits traits_;
};

struct KubeletRefusal {
  std::string reason, message;
};

// A plugin, as the registry lists it.
struct PluginSpec {
  std::string_view name;
  // How a profile turns it on and weighs it. Without one it is always on, with `weight`.
  std::optional<Plugin> id;
  std::int64_t weight = 1;
  Reads reads = Reads::kCluster;
  // Orders pods by all that it reads of them, so that those which it cannot tell apart share a shape. Shapes already
  // differ in their profile, their priority and what they book.
  std::weak_ordering (&compare)(const Shape& a, const Shape& b, const Nodes& nodes);
  std::unique_ptr<ShapePlugin> (*prepare)(const Shape& shape, PluginHandle& handle);
  // For a plugin to which later shapes matter: a number that grows whenever it must be prepared again.
  std::size_t (*version)(PluginHandle& handle) = nullptr;
  // If the kubelet repeats the filter for a pod that skipped the scheduler. The pod is booked on its node.
  std::optional<KubeletRefusal> (*admit)(const Cluster& cluster, PodId pod, const PodTemplate& written) = nullptr;
  int admit_order = 100;  // The kubelet has an order of its own.

  [[nodiscard]] bool FiltersIn(const SchedulerProfile& profile) const { return !id || profile.filters[*id]; }
  [[nodiscard]] std::int64_t WeightIn(const SchedulerProfile& profile) const {
    return id ? profile.weights[*id] : weight;
  }
};

// For PluginSpec::prepare.
template <typename Derived>
std::unique_ptr<ShapePlugin> Prepare(const Shape& shape, PluginHandle& handle) {
  return std::make_unique<Derived>(shape, handle);
}

// For PluginSpec::compare: by these fields of the pod's spec. With none, all pods are alike.
template <auto... kFields>
std::weak_ordering CompareBy(const Shape& a, const Shape& b, const Nodes& /*nodes*/) {
  return std::tie(a.profile, (*a.pod).*kFields...) <=> std::tie(b.profile, (*b.pod).*kFields...);
}

inline KubeletRefusal FailedPredicate(const std::string& name, std::string_view why) {
  return {name, "Predicate " + name + " failed: " + std::string(why)};
}

// kube-scheduler's usual Normalise: the highest score becomes 100.
inline void ScaleToPercent(std::span<std::int32_t> scores) {
  const std::int64_t most = std::ranges::max(scores);
  if (most == 0) return;
  for (std::int32_t& score : scores) score = static_cast<std::int32_t>(std::int64_t{100} * score / most);
}

}  // namespace fakefleet
