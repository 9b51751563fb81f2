#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/scheduler/framework.h"
#include "sim/scheduler/sampling.h"

namespace fakefleet {

struct Preemption {
  NodeId node{};
  std::vector<PodId> victims;  // The most important first.
  std::size_t violations = 0;  // How many of them break a disruption budget.
  bool operator==(const Preemption&) const = default;
};

// What evicting some pods costs. Less is better.
struct Harm {
  std::size_t violations = 0;
  std::int32_t top_priority = 0;
  std::int64_t priority_sum = 0;
  std::size_t victims = 0;
  std::int64_t top_seniority = 0;  // The later the most important one started, the less.
  auto operator<=>(const Harm&) const = default;
};

// Requires a victim.
Harm HarmOf(const Preemption& preemption, const Cluster& cluster);

// The pods that must leave this node to let `pod` in; none if that cannot be done. It changes nothing.
Preemption VictimsOn(NodeId node, const ShapePlugins& plugins, Cluster& cluster, PodId pod);

// After how many candidates a search stops, if eviction could help on so many nodes.
std::size_t CandidatesWanted(const Shape& shape, const Cluster& cluster, std::size_t potential);

// Whether the pod's nominated node still holds victims, in which case it does not preempt again.
bool AwaitsVictims(const ShapePlugins& plugins, const Cluster& cluster, PodId pod);

// Whether booking `pod` on `node` would keep the nominee off its own node, even once its victims have gone. A filter
// that reads other nodes allows this, since the scheduler counts a nominee only when it filters the nominated node.
bool WouldThwart(PodId nominee, Framework& framework, PodId pod, NodeId node);

// Whether evicting pods could be tried for this shape at all.
bool MayPreempt(const Shape& shape, const Cluster& cluster);

// The fewest and least important pods whose eviction lets `pod` in. It changes nothing. The search starts at the node
// that `draw` picks, and stops when it has enough candidates and one of them breaks no budget.
std::optional<Preemption> FindPreemption(const ShapePlugins& plugins, Cluster& cluster, const Sampling& sampling,
                                         PodId pod, std::uint64_t draw);

// kube-scheduler's whole message about a pod that fits on no node. It changes nothing.
std::string UnschedulableMessage(const ShapePlugins& plugins, Cluster& cluster, PodId pod);

// Victims that leave and come back in no time can retake what they lost, for ever, and so stop the clock. A preemptor
// that keeps preempting at one instant must therefore wait for a later one.
template <typename Preemptor>
class PreemptionLoops {
 public:
  // Counts a preemption.
  bool IsGoingInCircles(Preemptor preemptor, SimTime now) {
    constexpr int kMostPreemptionsAtOnce = 8;
    if (std::exchange(counted_at_, now) != now) preemptions_.clear();
    return ++preemptions_[preemptor] > kMostPreemptionsAtOnce;
  }

 private:
  SimTime counted_at_{};
  std::map<Preemptor, int> preemptions_;
};

}  // namespace fakefleet
