#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/cluster/catalog.h"

namespace fakefleet {

// How each job of a run fared, so that a change can be told whom it hurts.
class JobFates {
 public:
  using Key = std::pair<JobSeriesId, std::uint32_t>;  // And the copy. A change to a scenario keeps both.

  static Key KeyOf(const PodRecord& pod, const Catalog& catalog) { return {catalog[pod.series].job_series, pod.copy}; }

  void Add(const PodRecord& pod, const Catalog& catalog);
  // Call it after the last Add, and before comparing.
  void Close();

  // The jobs other than `helped` that fare worse than they did `before`, the worst first. Empty if there are none.
  [[nodiscard]] std::string WorseThan(const JobFates& before, Key helped, const Catalog& catalog) const;

 private:
  struct Fate {
    Key job;
    std::uint32_t failed = 0, pending = 0;  // Pods. An evicted one has failed.
    Duration wait{};                        // The longest of a pod that got a node.
  };

  std::vector<Fate> fates_;
};

// Either may be empty.
std::string JoinHurts(const std::string& first, const std::string& second);

}  // namespace fakefleet
