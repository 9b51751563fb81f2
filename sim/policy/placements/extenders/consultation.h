#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/results/explanation.h"
#include "sim/policy/policy.h"

namespace fakefleet {

// Whether any of the scenario's extenders is to be asked about the pod. Requires that it has some.
bool ConcernsExtenders(const PolicyContext& context, PodId pod);

// One decision the way kube-scheduler makes it with extenders.
struct Consultation {
  struct Candidate {
    NodeId node{};
    std::vector<PluginScore> scores;  // An extender's goes by its URL. With one candidate nothing is scored.
    std::int64_t total = 0;
  };

  std::vector<Candidate> candidates;            // The sampled nodes that every extender passed.
  std::map<NodeId, std::string> refusals;       // Those that one did not, with its reason.
  std::optional<std::string> error;             // Of an extender that is not ignorable. Then there are no candidates.
  std::map<std::string, std::string> warnings;  // By the call that failed.
  std::size_t examined = 0;

  // Whether the pod had somewhere to go until the extenders were asked.
  [[nodiscard]] bool is_refused() const { return candidates.empty() && (error || !refusals.empty()); }
};

// Requires a client. It changes nothing in the run.
Consultation Consult(const PolicyContext& context, PodId pod);

// The Pending message of a pod that has just been refused.
std::string RefusalMessage(const Consultation& consultation, const PolicyContext& context, PodId pod);

}  // namespace fakefleet
