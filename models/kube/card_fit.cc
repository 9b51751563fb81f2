#include "models/kube/card_fit.h"

#include <algorithm>
#include <limits>

#include "models/core/check.h"

namespace fakefleet {
namespace {

bool HasRoom(std::span<const Amount> capacity, std::span<const Amount> used, std::span<const Amount> share) {
  for (std::size_t resource = 0; resource < capacity.size(); ++resource) {
    if (used[resource] + share[resource] > capacity[resource]) return false;
  }
  return true;
}

}  // namespace

std::vector<CardDemand> IntelCardDemands(const PodTemplate& pod) {
  std::vector<CardDemand> demands;
  for (const Container& container : pod.containers) {
    if (container.kind != ContainerKind::kApp) continue;
    std::int64_t cards = AmountOf(container.requests, kIntelI915).value;
    if (cards == 0) cards = AmountOf(container.requests, kIntelXe).value;
    if (cards == 0) continue;
    constexpr std::int64_t kMoreThanAnyNodeHas = std::numeric_limits<std::uint32_t>::max();
    CardDemand demand{.cards = static_cast<std::uint32_t>(std::min(cards, kMoreThanAnyNodeHas))};
    for (const auto& [resource, amount] : container.requests) {
      if (resource.starts_with(kIntelPrefix)) demand.each.emplace(resource, amount / cards);
    }
    demands.push_back(std::move(demand));
  }
  return demands;
}

std::optional<std::vector<std::uint16_t>> FitCards(std::span<const DenseCardDemand> demands,
                                                   std::span<const Amount> capacity_of_a_card,
                                                   std::span<const Amount> used, std::size_t cards) {
  const std::size_t width = capacity_of_a_card.size();
  Check(used.size() == cards * width, "every card has an amount of every resource");
  // Only a later container can meet an earlier one's share, so the usual pod needs no copy.
  std::vector<Amount> booked;
  if (demands.size() > 1) {
    booked.assign(used.begin(), used.end());
    used = booked;
  }
  std::vector<std::uint16_t> chosen;
  for (const DenseCardDemand& demand : demands) {
    Check(demand.each.size() == width, "a demand is parallel to the capacity");
    const std::size_t goal = chosen.size() + demand.cards;
    for (std::size_t card = 0; card < cards && chosen.size() < goal; ++card) {
      if (!HasRoom(capacity_of_a_card, used.subspan(card * width, width), demand.each)) continue;
      chosen.push_back(static_cast<std::uint16_t>(card));
      if (booked.empty()) continue;
      for (std::size_t resource = 0; resource < width; ++resource) {
        booked[(card * width) + resource] += demand.each[resource];
      }
    }
    if (chosen.size() < goal) return std::nullopt;
  }
  return chosen;
}

}  // namespace fakefleet
