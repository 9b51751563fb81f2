#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/core/time.h"
#include "models/kube/labels.h"

namespace fakefleet {

enum class TaintEffect : std::uint8_t { kNoSchedule, kPreferNoSchedule, kNoExecute };

// As a manifest spells it.
std::string_view Name(TaintEffect effect);

struct Taint {
  std::string key, value;
  TaintEffect effect = TaintEffect::kNoSchedule;
  auto operator<=>(const Taint&) const = default;
};

// The values of taints, by key and effect. A null value removes the taint.
using TaintChanges = std::map<std::pair<std::string, TaintEffect>, std::optional<std::string>>;

struct Toleration {
  std::string key, value;  // An empty key stands for every key.
  bool any_value = false;  // operator: Exists
  std::optional<TaintEffect> effect;
  Duration length = kForever;  // tolerationSeconds

  [[nodiscard]] bool Tolerates(const Taint& taint) const;
  auto operator<=>(const Toleration&) const = default;
};

bool AnyTolerates(std::span<const Toleration> tolerations, const Taint& taint);

// What an API server adds to a pod: five minutes on a node that is not ready or unreachable, unless it says otherwise.
void AddDefaultTolerations(std::vector<Toleration>& tolerations);

// What the DaemonSet controller adds to its pods.
std::vector<Toleration> DaemonTolerations(bool host_network);

// Whether the taint bars the pods of a DaemonSet that has these tolerations, and those that every one gets.
bool KeepsDaemonOff(const Taint& taint, std::span<const Toleration> tolerations);

// All of its requirements must hold; a term with none matches no node. The only field is metadata.name.
struct NodeSelectorTerm {
  std::vector<Requirement> expressions, fields;
  auto operator<=>(const NodeSelectorTerm&) const = default;
};

struct PreferredNodeTerm {
  std::int32_t weight = 1;
  NodeSelectorTerm term;
  auto operator<=>(const PreferredNodeTerm&) const = default;
};

struct NodeAffinity {
  std::vector<NodeSelectorTerm> required;  // Any one must match, unless there are none.
  std::vector<PreferredNodeTerm> preferred;
  auto operator<=>(const NodeAffinity&) const = default;
};

// As the API server stores it: matchLabelKeys and mismatchLabelKeys are already part of the selector.
struct PodAffinityTerm {
  std::optional<LabelSelector> selector;  // Absent: matches no pod.
  std::vector<std::string> namespaces;
  std::optional<LabelSelector> namespace_selector;
  std::string topology_key;
  std::int32_t weight = 0;  // Of a preferred term.
  auto operator<=>(const PodAffinityTerm&) const = default;
};

struct PodAffinity {
  std::vector<PodAffinityTerm> required, preferred;
  auto operator<=>(const PodAffinity&) const = default;
};

struct SpreadConstraint {
  std::int32_t max_skew = 1;
  std::string topology_key;
  bool required = true;                   // DoNotSchedule rather than ScheduleAnyway.
  std::optional<LabelSelector> selector;  // Absent: matches no pod.
  std::vector<std::string> match_label_keys;
  std::int32_t min_domains = 1;
  bool honor_node_affinity = true;
  bool honor_taints = false;
  auto operator<=>(const SpreadConstraint&) const = default;
};

}  // namespace fakefleet
