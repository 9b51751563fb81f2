#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "models/scenario/scenario.h"

// What has a name of its own grows by getting twins. Twin 0 is the original.
namespace fakefleet {

// The nodes, racks and blocks that stand for one of them in a cluster of another size.
class PlaceTwins {
 public:
  // Multiplies the scenario's nodes. A pool gets another count, and Node objects that are alike are repeated or left
  // out evenly. At least one of each sort stays.
  PlaceTwins(Scenario& scenario, double factor);

  // Whether the label's value names a node, or a rack or block that has twins.
  [[nodiscard]] bool IsPlace(std::string_view key, const std::string& value) const;
  // Absent if the cluster is too small to have that twin.
  [[nodiscard]] std::optional<std::string> Of(std::string_view key, const std::string& value, std::uint32_t twin) const;
  // Whether the pod asks for such a place, or keeps away from one.
  [[nodiscard]] bool AreNamedBy(const PodTemplate& pod) const;
  // Makes it name the twins instead.
  void Move(PodTemplate& pod, std::uint32_t twin) const;

 private:
  // The places PREFIX0, PREFIX1, ... from `first` on, and those that take over from them.
  struct Numbered {
    std::string key, prefix;
    std::uint64_t first = 0, count = 0, new_first = 0, new_count = 0;
  };

  void MultiplyPool(NodeGroup& pool, double factor, const TopologyLabels& topology);
  NodeGroup TwinOf(NodeGroup node, std::uint32_t twin);

  std::set<std::string, std::less<>> keys_;  // The labels of places.
  std::vector<Numbered> numbered_;
  std::map<std::pair<std::string, std::string>, std::uint32_t> counts_;  // Of the Node objects' places, by label.
};

// Whether each is a manifest that only twins can multiply. A DaemonSet needs none, and nor does a service that has no
// pods yet, whose replicas can be raised.
std::vector<bool> FindTwinned(const std::vector<Workload>& workloads);

// Puts `count - 1` twins after each workload that is marked. Their pods go to the twins of their nodes.
void AddTwins(Scenario& scenario, const std::vector<bool>& twinned, std::uint32_t count, const PlaceTwins& places);

// NAME, NAME-x2, NAME-x3, ...
std::string TwinName(const std::string& name, std::uint32_t twin);

// `count` times `factor`, rounded. What was something stays at least 1, and nothing gets far past the limits.
std::uint32_t TimesFactor(std::uint64_t count, double factor);

}  // namespace fakefleet
