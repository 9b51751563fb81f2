#include "sim/cluster/card_books.h"

#include <algorithm>

#include "sim/core/prefetch.h"

namespace fakefleet {
namespace {

bool IsHealthy(const NodeKind& kind, std::size_t card) {
  const Machine& machine = *kind.machine;
  return kind.shared_gpus.empty() ? !machine.state().broken_cards.contains(machine.managed_cards()[card])
                                  : machine.devices()[kind.shared_gpus[card]].healthy;
}

}  // namespace

std::vector<Amount>& CardBooks::UsedOn(NodeId node) const {
  std::vector<Amount>& used = used_.Reach(node);
  used.resize(std::max(used.size(), nodes_.KindOf(node).cards * kCardResources.size()));
  return used;
}

std::optional<std::vector<std::uint16_t>> CardBooks::Fit(const Shape& shape, NodeId node) const {
  const NodeKind& kind = nodes_.KindOf(node);
  std::span<const Amount> used = std::span(UsedOn(node)).first(kind.cards * kCardResources.size());
  std::vector<Amount> with_failures;
  if (kind.machine->gpus_down() > GpuShare{}) {
    with_failures.assign(used.begin(), used.end());
    for (std::size_t card = 0; card < kind.cards; ++card) {
      if (IsHealthy(kind, card)) continue;
      std::ranges::copy(kind.card_capacity, &with_failures[card * kCardResources.size()]);
    }
    used = with_failures;
  }
  return FitCards(shape.card_demands, kind.card_capacity, used, kind.cards);
}

Amount CardBooks::FreeMilli(NodeId node, std::size_t card) const {
  return IsHealthy(nodes_.KindOf(node), card) ? kMilliPerCard - UsedOn(node)[card * kCardResources.size()] : Amount{};
}

CardChoiceId CardBooks::Intern(const std::vector<std::uint16_t>& cards) {
  const auto [entry, is_new] = choice_ids_.try_emplace(cards);
  if (is_new) entry->second = choices_.Add(&entry->first);
  return entry->second;
}

void CardBooks::PrefetchBooks(NodeId node) const {
  if (Index(node) < used_.size()) Prefetch(std::span<const Amount>(used_[node]));
}

void CardBooks::Account(const Shape& shape, NodeId node, CardChoiceId cards, int change) {
  std::vector<Amount>& used = UsedOn(node);
  auto card = (*this)[cards].begin();
  for (const DenseCardDemand& demand : shape.card_demands) {
    for (std::uint32_t taken = 0; taken < demand.cards; ++taken, ++card) {
      for (std::size_t i = 0; i < kCardResources.size(); ++i)
        used[*card * kCardResources.size() + i] += demand.each[i] * change;
    }
  }
}

}  // namespace fakefleet
