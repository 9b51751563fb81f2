#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/time.h"
#include "models/kube/constraints.h"
#include "models/kube/pod.h"

namespace fakefleet {

// kube-scheduler's plugins that filter or score, in the order in which they run.
enum class Plugin : std::uint8_t {
  kNodeUnschedulable,
  kTaintToleration,
  kNodeAffinity,
  kNodePorts,
  kNodeResourcesFit,
  kVolumeRestrictions,
  kNodeVolumeLimits,
  kVolumeBinding,
  kVolumeZone,
  kPodTopologySpread,
  kInterPodAffinity,
  kBalancedAllocation,
  kImageLocality,
};
inline constexpr std::size_t kPluginCount = 13;
inline constexpr std::array<std::string_view, kPluginCount> kPluginNames{
    "NodeUnschedulable", "TaintToleration",    "NodeAffinity",     "NodePorts",
    "NodeResourcesFit",  "VolumeRestrictions", "NodeVolumeLimits", "VolumeBinding",
    "VolumeZone",        "PodTopologySpread",  "InterPodAffinity", "NodeResourcesBalancedAllocation",
    "ImageLocality"};

constexpr std::string_view Name(Plugin plugin) { return kPluginNames[static_cast<std::size_t>(plugin)]; }

template <typename T>
struct PerPlugin {
  std::array<T, kPluginCount> values{};
  constexpr T& operator[](Plugin plugin) { return values[static_cast<std::size_t>(plugin)]; }
  constexpr const T& operator[](Plugin plugin) const { return values[static_cast<std::size_t>(plugin)]; }
};

enum class ScoringStrategy : std::uint8_t { kLeastAllocated, kMostAllocated, kRequestedToCapacityRatio };

struct WeightedResource {
  std::string name;
  std::int64_t weight = 1;
  bool counts_fractions = false;  // kube-scheduler itself sees only the devices that pods take whole.
};

// A point of RequestedToCapacityRatio's shape, as configured: 0 to 100, and 0 to 10.
struct ShapePoint {
  std::int64_t utilization = 0, score = 0;
};

// One profile of a KubeSchedulerConfiguration. The defaults are those of Kubernetes 1.34.
struct SchedulerProfile {
  std::string name{kDefaultScheduler};
  std::optional<std::int32_t> percentage_of_nodes_to_score;
  PerPlugin<bool> filters{{true, true, true, true, true, true, true, true, true, true, true, false, false}};
  PerPlugin<std::int64_t> weights{{0, 3, 2, 0, 1, 0, 0, 0, 0, 2, 2, 1, 1}};  // 0: the plugin does not score.
  bool preemption = true;
  bool honor_scheduling_gates = true;

  ScoringStrategy strategy = ScoringStrategy::kLeastAllocated;
  std::vector<WeightedResource> scored_resources{{"cpu", 1}, {"memory", 1}};
  std::vector<ShapePoint> shape;
  std::vector<std::string> ignored_resources, ignored_resource_groups;
  std::vector<std::string> balanced_resources{"cpu", "memory"};
  NodeAffinity added_affinity;
  std::int64_t hard_pod_affinity_weight = 1;
  bool ignore_preferred_terms_of_existing_pods = false;
  // For `defaultingType: List`; they have no selectors. Absent: the system's soft defaults.
  std::optional<std::vector<SpreadConstraint>> default_spread;
  std::int32_t min_candidate_nodes_percentage = 10, min_candidate_nodes_absolute = 100;
  Duration permit_wait = std::chrono::seconds{60};  // Coscheduling's, for a group that states none.
};

struct SchedulerConfig {
  std::vector<SchedulerProfile> profiles{1};      // A pod whose schedulerName names none of them gets the first.
  std::int32_t percentage_of_nodes_to_score = 0;  // 0: it depends on the size of the cluster.
  Duration initial_backoff = std::chrono::seconds{1};
  Duration max_backoff = std::chrono::seconds{10};
};

}  // namespace fakefleet
