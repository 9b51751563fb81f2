#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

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

// Nodes that the same typical pods are allowed on.
enum class AudienceId : std::uint32_t {};

// A node as the packing placements see it.
struct NodeCards {
  std::int64_t cpu = 0, gpu = 0;  // Both are what is free.
  std::int64_t cards = 0, idle = 0;
  // The cards that a fraction could tell apart, by index: those partly free, and the first idle one.
  std::vector<FreeCard> choices;
  std::vector<std::int64_t> classes;  // Of its GPU pods, each once.
  AudienceId audience{};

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

// The scores of the simulator behind "Beware of Fragmentation" (Weng et al., USENIX ATC 2023), for a node that holds
// the pod. They are coarse on purpose: ties go to the same few nodes, and that is much of why they pack well.
std::int32_t DotProductScore(const NodeCards& node, const PackingRequest& request);
std::int32_t BestFitScore(const NodeCards& node, const PackingRequest& request);
std::int32_t GpuPackingScore(const NodeCards& node, const PackingRequest& request);
std::int32_t GpuClusteringScore(const NodeCards& node, const PackingRequest& request);

}  // namespace fakefleet
