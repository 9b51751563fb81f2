#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sim/policy/policy.h"

namespace fakefleet {

inline constexpr std::size_t kMostJobsNamed = 4;

// The warning for jobs that could never fit.
std::string DescribeOversizedJobs(std::vector<std::string> names);

// Finds the jobs of traces that would not fit even an empty cluster, for a discipline that goes pod by pod. Half
// started, one such row would hold its GPUs for the rest of the run. Other jobs are left to do as they really would.
class OversizedJobs {
 public:
  explicit OversizedJobs(const PolicyContext& context);

  // Whether the pod is of such a job of several pods. It is then kept here.
  bool Hold(PodId pod) { return has_traces_ && HoldIfTooLarge(pod); }
  [[nodiscard]] bool Holds(PodId pod) const { return held_.contains(pod); }
  void Forget(PodId pod) {
    if (!held_.empty()) held_.erase(pod);
  }
  // The pods to offer again, in the order in which they came: all of them if some node has changed, else none.
  std::vector<PodId> TakeIfNodesChanged() {
    return std::exchange(nodes_changed_, false) ? TakeAll() : std::vector<PodId>{};
  }

  std::vector<std::string> Warnings();

 private:
  bool HoldIfTooLarge(PodId pod);
  std::vector<PodId> TakeAll();
  bool NeverFits(JobSeriesId series);
  [[nodiscard]] bool ExceedsEmptyCluster(const JobSeries& series) const;

  PolicyContext context_;
  bool has_traces_;
  std::map<JobSeriesId, bool> never_fits_;
  std::map<PodId, std::uint64_t> held_;  // With the order in which they came.
  std::uint64_t arrivals_ = 0;
  bool nodes_changed_ = false;
  NodeWatch watch_{context_.cluster.nodes(), [this](const NodeChange&) { nodes_changed_ = true; }};
};

}  // namespace fakefleet
