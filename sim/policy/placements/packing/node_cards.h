#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/cluster/catalog.h"
#include "sim/cluster/cluster.h"

namespace fakefleet {

// The packing placements count CPU in millicores and GPUs in thousandths of a card.
inline constexpr std::int64_t kIdleCard = 1000;

// A pod as the packing placements see it: so many thousandths of each of so many cards.
struct PackingRequest {
  std::int64_t cpu = 0, milli = 0, cards = 0;

  [[nodiscard]] std::int64_t demand() const { return milli * cards; }
  [[nodiscard]] bool is_fraction() const { return cards > 0 && milli < kIdleCard; }
  // Fractions are one class, and whole pods one for each number of cards.
  [[nodiscard]] std::int64_t gpu_class() const { return is_fraction() ? 0 : cards; }
  auto operator<=>(const PackingRequest&) const = default;
};

struct FreeCard {
  std::uint16_t index = 0;
  std::int16_t free = 0;
  bool operator==(const FreeCard&) const = default;
};

// Shared by nodes on which the same typical pods are allowed.
enum class EligibilityId : std::uint32_t {};

// A node as the packing placements see it.
struct NodeCards {
  std::int64_t cpu = 0, gpu = 0;  // Both are what is free.
  std::int64_t cards = 0, idle = 0;
  // The cards that a fraction could tell apart, by index: those partly free, and the first idle one.
  std::vector<FreeCard> choices;
  std::vector<std::int64_t> classes;  // Of its GPU pods, each once.
  EligibilityId eligibility = kNo<EligibilityId>;

  // Of the cards with so much free, the fullest, and the first of equals.
  [[nodiscard]] std::optional<FreeCard> Tightest(std::int64_t milli) const {
    std::optional<FreeCard> tightest;
    for (const FreeCard card : choices) {
      if (card.free >= milli && (!tightest || card.free < tightest->free)) tightest = card;
    }
    return tightest;
  }
  [[nodiscard]] bool HasCardsFor(const PackingRequest& request) const {
    return idle >= request.cards || (request.is_fraction() && Tightest(request.milli));
  }
};

// Puts the cluster's bookings in the terms of the packing placements. A unit of any GPU resource counts as a card.
class CardReader {
 public:
  // The cluster must outlive it.
  CardReader(const Cluster& cluster, const Catalog& catalog);

  [[nodiscard]] PackingRequest RequestOf(const Shape& shape) const;
  // Overwrites all but `eligibility`, and keeps the memory.
  void Read(NodeId node, NodeCards& into) const;
  // The thousandths that a fraction can have of the node's device: none if it is unhealthy, or booked in other terms.
  [[nodiscard]] std::int64_t FreeMilli(NodeId node, std::size_t device) const;

 private:
  const Cluster& cluster_;
  std::vector<ResourceId> gpu_resources_;
};

// The scores of the simulator behind "Beware of Fragmentation" (Weng et al., USENIX ATC 2023), for a node that holds
// the pod. They are coarse on purpose: ties go to the same few nodes, and that is much of why they pack well.
std::int32_t DotProductScore(const NodeCards& node, const PackingRequest& request);
std::int32_t BestFitScore(const NodeCards& node, const PackingRequest& request);
std::int32_t GpuPackingScore(const NodeCards& node, const PackingRequest& request);
std::int32_t GpuClusteringScore(const NodeCards& node, const PackingRequest& request);

}  // namespace fakefleet
