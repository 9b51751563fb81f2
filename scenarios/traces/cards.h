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
struct CardChoice : GpuChoice {
  std::vector<std::string> products;   // The values of its product label that will do. Empty: any.
  std::int64_t per_node = 0;           // The most that such a node has.
  std::optional<double> part_of_card;  // What each MIG slice of the job is worth, where the cluster has none like it.
};

// Finds the cluster's cards that a trace means.
class ClusterCards {
 public:
  // The surroundings must outlive it. `resource` is the workload's, and may be empty.
  ClusterCards(const WorkloadSurroundings& surroundings, const std::string& resource);

  // Those with one of these values of the product label, or all if there is none.
  CardChoice OfModels(std::vector<std::string> models, const Location& place);
  // Those of a batch system's type, such as h100, a100_80gb or a100_1g.5gb. If there is none it warns, and gives all.
  CardChoice OfType(std::string_view type, const Location& place);
  [[nodiscard]] const GpuOffer& offer() const { return offer_; }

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
  GpuOffer offer_;
  GpuChoice choice_;  // For rows that name no card of another resource.
  bool has_warned_ = false;
  std::optional<std::vector<GpuKind>> kinds_;
};

}  // namespace fakefleet
