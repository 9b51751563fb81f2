#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/sized/gpu_mix.h"

namespace fakefleet {

inline constexpr std::string_view kGpuModelLabel = "nvidia.com/gpu.product";

// What stands for a job's GPUs on this cluster.
struct CardChoice {
  std::string resource{kNvidiaGpu};
  std::vector<std::string> products;  // The values of the label RESOURCE.product that will do. Empty: any.
  std::int64_t per_node = 0;          // The most that such a node has.
  bool are_slices = false;
  std::optional<double> part_of_card;  // What each MIG slice of the job is worth, where the cluster has none like it.
};

// Finds the cluster's cards that a trace means.
class ClusterCards {
 public:
  // The surroundings must outlive it.
  explicit ClusterCards(const WorkloadSurroundings& surroundings);

  // Those with one of these values of kGpuModelLabel, or all if there is none.
  CardChoice OfModels(std::vector<std::string> models);
  // Those of a batch system's type, such as h100, a100_80gb or a100_1g.5gb. If there is none it warns, and gives all.
  CardChoice OfType(std::string_view type, const Location& place);

 private:
  struct GpuKind {
    std::string resource, product;
    std::string profile;  // Empty for whole cards.
    std::int64_t per_node = 0;
  };

  const std::vector<GpuKind>& AllKinds();
  void AddKinds(const NodeGroup& group);
  std::optional<CardChoice> Find(const std::vector<std::string>& words, std::string_view profile);

  const WorkloadSurroundings& surroundings_;
  bool is_sound_;  // Plugins may be run only on pools that were read without a mistake.
  std::int64_t largest_node_;
  std::optional<std::vector<GpuKind>> kinds_;
};

}  // namespace fakefleet
