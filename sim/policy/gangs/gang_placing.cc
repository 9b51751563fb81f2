#include <algorithm>
#include <iterator>
#include <limits>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "sim/cluster/volumes.h"
#include "sim/policy/gangs/gang_discipline.h"

namespace fakefleet {
namespace {

// The placement goes first. With pod affinity among a gang's pods, though, its choice for one of them settles where the
// others must go. So if that fails, that pod is tried on each other node whose domain may hold them, the tightest
// first.
class GangPlacing {
 public:
  GangPlacing(const PolicyContext& context, std::span<const PodId> pods, std::size_t needed, Placement& placement,
              Trial& trial)
      : context_(context), pods_(pods), needed_(needed), placement_(placement), trial_(trial), mark_(trial.mark()) {}

  bool Place() {
    const std::size_t placed = placement_.PlaceAll(pods_, trial_);
    if (placed == pods_.size()) return true;
    if (placed == 0) return false;
    for (const PodId pod : pods_) {
      if (parts_.empty() || ShapeOf(parts_.back().first) != ShapeOf(pod)) parts_.push_back({.first = pod});
      ++parts_.back().pods;
    }
    if (std::ranges::any_of(parts_, [this](const Part& part) { return PluginsOf(part).waits_for_pods(); })) PlaceRest();
    return KeepIfEnough() || std::ranges::any_of(parts_, [this](const Part& part) { return PlaceAround(part); });
  }

 private:
  // Like pods.
  struct Part {
    PodId first{};
    std::int64_t pods = 0;
  };
  // Pods of one size that must all be in the leader's domain of one topology.
  struct Followers {
    std::int64_t pods = 0;
    bool keep_apart = false;
  };
  using Confinement = std::map<SlotSizeId, Followers>;
  // For each node, of its domain: how many of the gang's pods could not be placed, and how many slots there are.
  struct DomainFit {
    std::int64_t left_out = 0, slots = 0;
  };

  [[nodiscard]] ShapeId ShapeOf(PodId pod) const { return context_.cluster.pods()[pod].shape; }
  [[nodiscard]] const ShapePlugins& PluginsOf(const Part& part) const {
    return context_.framework.For(ShapeOf(part.first));
  }
  [[nodiscard]] bool Wants(const Part& part, const DomainCount& count) const {
    return std::ranges::any_of(PluginsOf(part).Bounds(),
                               [&](const CountBound& bound) { return bound.attracts && bound.count == &count; });
  }

  // A pod may have needed a neighbour that came after it.
  void PlaceRest() {
    std::vector<PodId> rest;
    do {
      rest.clear();
      std::ranges::copy_if(pods_, std::back_inserter(rest),
                           [this](PodId pod) { return context_.cluster.pods()[pod].node == kNo<NodeId>; });
    } while (!rest.empty() && placement_.PlaceAll(rest, trial_) > 0);
  }

  bool KeepIfEnough() {
    if (trial_.mark() - mark_ >= needed_) return true;
    trial_.UndoTo(mark_);
    return false;
  }

  // The placement still picks the cards, and may refuse.
  std::optional<Spot> ChooseOn(PodId pod, NodeId node) {
    NodeId& only_node = context_.cluster.pods()[pod].only_node;
    const NodeId before = std::exchange(only_node, node);
    const std::optional<Spot> spot = placement_.Choose(pod);
    only_node = before;
    return spot;
  }

  bool PlaceAround(const Part& leader) {
    for (const NodeId node : NodesFor(leader)) {
      const std::optional<Spot> spot = ChooseOn(leader.first, node);
      if (!spot) continue;
      trial_.Place(leader.first, spot->node, spot->allocation);
      PlaceRest();
      if (KeepIfEnough()) return true;
    }
    return false;
  }

  // The nodes that are worth a try. There are none unless some pod of the gang must be near this one.
  std::vector<NodeId> NodesFor(const Part& leader) {
    const Shape& shape = PluginsOf(leader).shape();
    std::vector<const DomainCount*> wanted;
    for (const Part& part : parts_) {
      const std::span<const CountBound> bounds = PluginsOf(part).Bounds();
      for (const CountBound& bound : std::vector(bounds.begin(), bounds.end())) {
        if (!bound.attracts) continue;
        const DomainCount* const count = bound.count;
        // A pod that must itself join those that run already opens no other domain.
        const bool is_settled = count->total() > 0 && Wants(leader, *count);
        if (count->Counts(shape) && !is_settled && std::ranges::count(wanted, count) == 0) wanted.push_back(count);
      }
    }
    if (wanted.empty()) return NodesToBindOn(leader);

    const Nodes& all = context_.cluster.nodes();
    IdVector<NodeId, DomainFit> fits(all.size());
    for (const DomainCount* count : wanted) Assess(FollowersOf(*count), count->topology(), fits);
    const ShapePlugins& plugins = PluginsOf(leader);
    const auto optional_pods = static_cast<std::int64_t>(pods_.size() - needed_);
    std::vector<NodeId> nodes;
    for (const NodeId node : plugins.NodesFor(leader.first)) {
      if (fits[node].left_out > optional_pods) continue;
      if (plugins.Filter(node, leader.first) == Verdict::kFeasible) nodes.push_back(node);
    }
    std::ranges::stable_sort(nodes, {}, [&](NodeId node) { return std::pair(fits[node].left_out, fits[node].slots); });
    return nodes;
  }

  // The first pod that is placed decides where a waiting claim gets its volume. Gives a node for each such place.
  std::vector<NodeId> NodesToBindOn(const Part& leader) {
    const ShapePlugins& plugins = PluginsOf(leader);
    const std::vector<ClaimId>& claims = plugins.shape().claims;
    const Volumes* const volumes = context_.cluster.volumes();
    if (std::ranges::none_of(claims, [&](ClaimId id) { return (*volumes)[id].is_open(); })) return {};
    std::set<std::vector<NodeReach>> places;
    std::vector<NodeId> nodes;
    for (const NodeId node : plugins.NodesFor(leader.first)) {
      if (plugins.Filter(node, leader.first) != Verdict::kFeasible) continue;
      Probe probe(context_.cluster);
      probe.Place(leader.first, node);
      std::vector<NodeReach> place;
      for (const ClaimId id : claims) {
        if ((*volumes)[id].is_open()) place.push_back((*volumes)[id].reach);
      }
      if (places.insert(std::move(place)).second) nodes.push_back(node);
    }
    return nodes;
  }

  // Empty if the pods that want what is counted might end up in several domains.
  Confinement FollowersOf(const DomainCount& count) {
    if (count.total() > 0) return {};
    const auto is_counted = [&](const Part& part) { return count.Counts(PluginsOf(part).shape()); };
    std::int64_t counted = 0, unconfined = 0;
    for (const Part& part : parts_) {
      if (is_counted(part)) counted += part.pods;
      if (is_counted(part) && !Wants(part, count)) unconfined += part.pods;
    }
    if (unconfined > 0 && counted > 1) return {};
    Confinement confined;
    for (const Part& part : parts_) {
      if (!Wants(part, count) && !is_counted(part)) continue;
      Followers& followers = confined[context_.slots.SizeOf(ShapeOf(part.first))];
      followers = {.pods = followers.pods + part.pods,
                   .keep_apart = followers.pods == 0 && PluginsOf(part).keeps_apart()};
    }
    return confined;
  }

  void Assess(const Confinement& confined, const Topology& topology, IdVector<NodeId, DomainFit>& fits) {
    constexpr std::int64_t kAny = std::numeric_limits<std::int64_t>::max();
    const Nodes& nodes = context_.cluster.nodes();
    for (const auto& [size, followers] : confined) {
      const std::span<const std::uint16_t> slots = context_.slots.ByNode(size);
      IdVector<DomainId, std::int64_t> room(topology.domains);
      for (const NodeId node : nodes.ids()) {
        const DomainId domain = topology.domain_of[node];
        if (domain == kNo<DomainId>) continue;
        room[domain] += std::min<std::int64_t>(slots[Index(node)], followers.keep_apart ? 1 : kAny);
      }
      for (const NodeId node : nodes.ids()) {
        const DomainId domain = topology.domain_of[node];
        const std::int64_t in_domain = domain == kNo<DomainId> ? 0 : room[domain];
        fits[node].left_out = std::max(fits[node].left_out, followers.pods - in_domain);
        fits[node].slots += in_domain;
      }
    }
  }

  const PolicyContext& context_;
  std::span<const PodId> pods_;
  std::size_t needed_;
  Placement& placement_;
  Trial& trial_;
  std::size_t mark_;
  std::vector<Part> parts_;
};

}  // namespace

bool GangDiscipline::TryPlace(GangId id, Trial& trial, Placement& placement) {
  const Gang& gang = gangs_[id];
  return !LacksSlots(id) && GangPlacing(context_, gang.waiting, gangs_[gang.shape].needed, placement, trial).Place();
}

}  // namespace fakefleet
