#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/engine/engine.h"
#include "sim/explain/diagnosis/cause.h"
#include "sim/explain/diagnosis/topics.h"
#include "sim/scheduler/unschedulable.h"

namespace fakefleet {

// How near a node's free GPUs are to being used by a waiting pod, the nearest first.
enum class GpuInterest : std::uint8_t { kPodFits, kGpusSuffice, kNone };

// Finds what keeps a pod off the nodes, in one scan of them: the obstacle on those that come nearest to taking it.
class NodeSurvey {
 public:
  // The engine must be paused. It and this must outlive the causes.
  explicit NodeSurvey(Engine& engine);

  Cause CauseOf(PodId pod);
  // For the pods that were asked about.
  [[nodiscard]] const IdVector<NodeId, GpuInterest>& interest() const { return interest_; }

 private:
  // The nearest first. The scheduler names only the first filter that refuses a node, so a taint or a selector is
  // blamed only if the node is large enough, and only if no node that the pod may use is.
  enum class Miss : std::uint8_t {
    kNone,
    kRule,      // It has room, but the pod's volumes or neighbours rule it out.
    kStranded,  // It has the GPUs, but not the rest.
    kLacking,   // The same, even when empty. Unless other nodes are full, it counts as too small.
    kFull,
    kRuleAndFull,  // Such a rule is all that is known of it.
    kTainted,
    kUnwell,
    kTooSmall,
    kNotMeant,  // The pod does not select it, or it is kept from all ordinary pods.
  };
  struct Obstacle {
    Miss miss = Miss::kNone;
    ResourceId resource = kNo<ResourceId>;
    std::string_view words;  // A filter's reason, a taint, or how the node is unwell.
    bool operator==(const Obstacle&) const = default;
  };
  // The nodes that have one obstacle.
  struct Tally {
    Obstacle obstacle;
    std::int64_t nodes = 0, with_room = 0;
    Amount free, most_free;  // Of the obstacle's resource.
    NodeId nearest{};
    double gap = 0;            // Of that node: the parts of the pod's requests that it lacks, added up.
    std::string_view verdict;  // On that node.
  };
  struct Scan {
    std::vector<Tally> tallies;  // The one that binds comes first.
    ReasonCounts reasons;
    std::vector<NodeId> crowded;  // Where an eviction could help.
  };
  struct Bar {
    Taint taint;
    Obstacle obstacle;
  };

  Scan ScanFor(PodId pod);
  std::optional<Obstacle> ObstacleOn(NodeId node, const Shape& shape, Verdict verdict,
                                     const std::vector<ResourceId>& shortages);
  Obstacle BarOn(NodeId node, const PodTemplate& pod);
  std::optional<NodeId> NodeToClear(PodId pod, const std::vector<NodeId>& crowded);
  [[nodiscard]] bool IsGpu(ResourceId resource) const {
    return Index(resource) < is_gpu_.size() && is_gpu_[Index(resource)];
  }

  // node_causes.cc
  [[nodiscard]] Cause Word(PodId pod, const Tally& tally) const;
  void Advise(PodId pod, const std::vector<Tally>& tallies, std::string_view advice, CauseGroup& group) const;
  [[nodiscard]] std::optional<NodeId> NodeOfVendor(ResourceId resource) const;
  [[nodiscard]] std::optional<Suggestion> Repair(PodId pod, const Tally& tally) const;
  [[nodiscard]] std::string Figures(PodId pod, const Tally& tally) const;

  Engine& engine_;
  Cluster& cluster_;
  std::vector<bool> is_gpu_;
  IdVector<NodeId, GpuInterest> interest_;
  std::map<const char*, Topic> topics_;  // By a filter's reason.
  std::set<std::string> taints_;
  IdVector<NodeKindId, std::optional<std::vector<Bar>>> bars_;
  // What each node's pods book, by their priority, so that no search for victims is made where they are too few.
  IdVector<NodeId, std::optional<std::map<std::pair<ResourceId, std::int32_t>, Amount>>> booked_;
};

}  // namespace fakefleet
