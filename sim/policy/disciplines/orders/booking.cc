#include "sim/policy/disciplines/orders/booking.h"

#include <map>
#include <utility>

namespace fakefleet {
namespace {

bool HasOverbookedCard(const Cluster& cluster, NodeId node) {
  const NodeKind& kind = cluster.nodes().KindOf(node);
  std::map<std::pair<std::uint16_t, std::size_t>, Amount> used;
  bool is_overbooked = false;
  cluster.ForEachPodOn(node, [&](PodId pod) {
    const std::span<const std::uint16_t> cards = cluster.cards()[cluster.pods()[pod].cards];
    auto card = cards.begin();
    for (const DenseCardDemand& demand : cluster.ShapeOf(pod).card_demands) {
      for (std::uint32_t taken = 0; taken < demand.cards && card != cards.end(); ++taken, ++card) {
        for (std::size_t resource = 0; resource < kCardResources.size(); ++resource) {
          Amount& amount = used[{*card, resource}];
          amount += demand.each[resource];
          is_overbooked |= amount > kind.card_capacity[resource];
        }
      }
    }
  });
  return is_overbooked;
}

bool IsClash(Verdict verdict) {
  return verdict == Verdict::kPortInUse || verdict == Verdict::kPodAntiAffinity ||
         verdict == Verdict::kExistingAntiAffinity;
}

bool TryPutBack(const Booking& booking, Framework& framework, Trial& trial) {
  const Cluster& cluster = trial.cluster();
  const auto [node, cards] = booking.spot;
  if (!cluster.HasRoom(cluster.ShapeOf(booking.pod), node)) return false;
  if (IsClash(framework.For(cluster.pods()[booking.pod].shape).Filter(node, booking.pod))) return false;
  trial.Place(booking.pod, node, cards);
  return cards == kNo<CardChoiceId> || !HasOverbookedCard(cluster, node);
}

}  // namespace

void NoteBookings(const Cluster& cluster, std::span<const PodId> pods, std::vector<Booking>& bookings) {
  for (const PodId id : pods) {
    const Pod& pod = cluster.pods()[id];
    if (pod.node != kNo<NodeId>) bookings.push_back({id, {pod.node, pod.cards}});
  }
}

bool TryPutBack(std::span<const Booking> bookings, Framework& framework, Trial& trial) {
  const std::size_t mark = trial.mark();
  for (const Booking& booking : bookings) {
    if (TryPutBack(booking, framework, trial)) continue;
    trial.UndoTo(mark);
    return false;
  }
  return true;
}

}  // namespace fakefleet
