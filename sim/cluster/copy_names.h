#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/scenario/name_labels.h"
#include "sim/cluster/pod.h"

namespace fakefleet {

class Cluster;

// Gives the pods of a workload's copies shapes that bear the copy's own name, where some rule reads it.
//
// A shape for every copy would make each a line of its own in every queue, and each count of pods a list as long as the
// run. But rules only ask whether names are equal. So a copy borrows an alias when its first pod is booked or
// nominated, and returns it with its last pod. Until then it shares nameless shapes with the other copies that wait,
// which are never booked. A node that refuses the nameless shape refuses the copy under its alias too, so a queue that
// still has a pod under the former overlooks nothing.
class CopyNames {
 public:
  // The cluster must outlive it.
  CopyNames(Cluster& cluster, const Scenario& scenario);

  // For every new pod, and every pod that goes. They do nothing unless a rule reads the name of its workload's copies.
  void Add(PodId pod, const Workload& workload, std::uint32_t copy) {
    if (!workloads_.empty()) Enrol(pod, workload, copy);
  }
  void Remove(PodId pod) {
    if (!copy_of_.empty()) Withdraw(pod);
  }

  // Changes the shape of all pods of this nameless pod's copy.
  void Name(PodId pod);
  // Calls `ask`, which may book pods of this pod's copy in a Probe, and takes back any name that the copy got by it.
  void WithoutNaming(PodId pod, const std::function<void()>& ask);
  // The pods of this pod's copy, once after it was named; otherwise none. Valid until a pod is added or removed.
  std::span<const PodId> TakeRenamed(PodId pod) { return copy_of_.empty() ? std::span<const PodId>{} : Announce(pod); }
  // The jobs of all pods that have been renamed since the last call. They may have ended.
  std::vector<JobId> TakeRenamedJobs() { return std::exchange(renamed_jobs_, {}); }
  // A shape that was made from the pod's template, with the name that the pod now has.
  ShapeId OwnShape(PodId pod, ShapeId shape);

  [[nodiscard]] std::span<const PodId> PodsOf(AliasId alias) const;
  // Whether the selector of a shape matches only pods of the same alias.
  [[nodiscard]] static bool RequiresOwnAlias(const std::optional<LabelSelector>& selector);

 private:
  struct Source {
    NameLabels names;
    std::string nameless;
    bool is_named_at_once = false;
    std::vector<AliasId> spare;
  };
  struct Copy {
    Source* source = nullptr;
    std::string name;
    AliasId alias = kNo<AliasId>;
    bool is_announced = true;
    std::vector<PodId> pods;
  };
  using Copies = std::map<std::pair<const Workload*, std::uint32_t>, Copy>;
  struct Membership {
    Copies::iterator copy;
    std::size_t position;  // In its `pods`.
  };

  void Enrol(PodId pod, const Workload& workload, std::uint32_t number);
  void Withdraw(PodId pod);
  void Borrow(Copy& copy);
  void Reshape(PodId pod, const Copy& copy);
  std::span<const PodId> Announce(PodId pod);

  Cluster& cluster_;
  std::map<const Workload*, Source> workloads_;
  Copies copies_;
  std::map<PodId, Membership> copy_of_;
  IdVector<AliasId, const Copy*> bearers_;  // Null while it is spare.
  std::map<std::pair<ShapeId, std::string>, ShapeId> renamed_;
  std::vector<JobId> renamed_jobs_;
};

}  // namespace fakefleet
