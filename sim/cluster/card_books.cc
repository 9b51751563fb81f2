#include "sim/cluster/card_books.h"

namespace fakefleet {

std::vector<Amount>& CardBooks::UsedOn(NodeId node) const {
  std::vector<Amount>& used = used_.Reach(node);
  if (used.empty()) used.resize(nodes_.KindOf(node).cards * kCardResources.size());
  return used;
}

std::optional<std::vector<std::uint16_t>> CardBooks::Fit(const Shape& shape, NodeId node) const {
  const NodeKind& kind = nodes_.KindOf(node);
  return FitCards(shape.card_demands, kind.card_capacity, UsedOn(node), kind.cards);
}

CardChoiceId CardBooks::Intern(const std::vector<std::uint16_t>& cards) {
  const auto [entry, is_new] = choice_ids_.try_emplace(cards);
  if (is_new) entry->second = choices_.Add(&entry->first);
  return entry->second;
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
