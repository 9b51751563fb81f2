#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/cluster/nodes.h"
#include "sim/cluster/shapes.h"

namespace fakefleet {

// Names a list of cards on some node.
enum class CardChoiceId : std::uint32_t {};

// What is booked on each card, on nodes where pods share cards by amounts. Nodes that no such pod has been on take no
// memory.
class CardBooks {
 public:
  // The nodes must outlive it.
  explicit CardBooks(const Nodes& nodes) : nodes_(nodes) {}

  // Whether the pod is fitted card by card on this node, and not only by the node's totals.
  [[nodiscard]] bool Apply(const Shape& shape, NodeId node) const {
    return !shape.card_demands.empty() && nodes_.KindOf(node).cards > 0;
  }
  // The first cards that hold the pod, if any do. Requires Apply.
  [[nodiscard]] std::optional<std::vector<std::uint16_t>> Fit(const Shape& shape, NodeId node) const;

  // The thousandths that are free on one of the node's NodeKind::shared_gpus; none on an unhealthy one.
  [[nodiscard]] Amount FreeMilli(NodeId node, std::size_t card) const;

  CardChoiceId Intern(const std::vector<std::uint16_t>& cards);
  // Empty for kNo.
  [[nodiscard]] std::span<const std::uint16_t> operator[](CardChoiceId id) const {
    return id == kNo<CardChoiceId> ? std::span<const std::uint16_t>{} : *choices_[id];
  }

  void PrefetchBooks(NodeId node) const;
  // Only Cluster calls it. `change` is +1 or -1.
  void Account(const Shape& shape, NodeId node, CardChoiceId cards, int change);

 private:
  // A row of kCardResources for each card.
  std::vector<Amount>& UsedOn(NodeId node) const;

  const Nodes& nodes_;
  mutable IdVector<NodeId, std::vector<Amount>> used_;
  std::map<std::vector<std::uint16_t>, CardChoiceId> choice_ids_;
  IdVector<CardChoiceId, const std::vector<std::uint16_t>*> choices_;
};

}  // namespace fakefleet
