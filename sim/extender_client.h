#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "models/kube/extenders.h"
#include "models/kube/node.h"
#include "models/kube/pod.h"

namespace fakefleet {

// A pod and the nodes that it might go to.
struct ExtenderQuestion {
  struct Node {
    std::string name;
    Labels labels;  // All of them; the template lacks those that differ within a pool.
    const NodeTemplate* rest = nullptr;
  };

  std::string namespace_name, name;
  std::uint32_t serial = 0;  // No two pods of a run share one.
  const PodTemplate* pod = nullptr;
  std::vector<Node> nodes;
};

struct FilterAnswer {
  std::set<std::string> passed;
  std::map<std::string, std::string> reasons;  // By node.
};

// By node, before weighting. None is further from zero than kLargestExtenderScore, so that weighting cannot overflow.
using ExtenderScores = std::map<std::string, std::int64_t>;
inline constexpr std::int64_t kLargestExtenderScore = 1'000'000;

// An extender gave no usable answer.
class ExtenderError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// How a run reaches extenders. Both calls may throw ExtenderError; anything else that they throw abandons the run.
class ExtenderClient {
 public:
  virtual ~ExtenderClient() = default;
  virtual FilterAnswer Filter(const Extender& extender, const ExtenderQuestion& question) = 0;
  virtual ExtenderScores Prioritize(const Extender& extender, const ExtenderQuestion& question) = 0;
};

}  // namespace fakefleet
