#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/core/time.h"
#include "models/kube/pod.h"
#include "models/results/records.h"

namespace fakefleet {

struct PluginScore {
  std::string plugin;
  std::int64_t weighted = 0;
  bool operator==(const PluginScore&) const = default;
};

struct NodeVerdict {
  std::string node;
  std::vector<std::string> reasons;  // The scheduler's words. Empty: the node is feasible.
  std::string detail;                // The figures or names behind them: "nvidia.com/gpu: needs 4, 2 of 8 free".
  bool sampled = true;               // False: node sampling stopped before it came to this node.
  std::vector<PluginScore> scores;   // Empty unless this node and another were feasible and sampled.
  std::int64_t total = 0;
};

// One try at scheduling a pod.
struct Attempt {
  SimTime time{};
  std::vector<NodeVerdict> nodes;    // All of them: pools, then Node objects.
  std::string chosen;                // Empty if no node is feasible.
  std::string message;               // Empty if one is.
  std::string nominated;             // Empty unless preemption found a node.
  std::vector<std::string> victims;  // NAMESPACE/NAME, sorted.
};

// A change that was tried, and found the pod a node.
struct Suggestion {
  std::string kind;    // For scripts: smaller-request, toleration, drop-selector, move-pods, other-resource, ...
  std::string change;  // For people: "ask for 2 nvidia.com/gpu instead of 4".
  std::string node;    // Where the pod then goes.
  std::vector<std::string> settings;  // The arguments of --set that make the change, if there are such.
  std::string hurts;  // Whom it may hurt, and the jobs that fared worse with it. Empty: nobody that is known of.
  // The whole scenario was run with it, queues and gates included. Otherwise only the scheduler's filters were asked,
  // or, if it has no node, it rests on the cluster's word.
  bool is_proved = true;
};

struct PodExplanation {
  std::string pod;                  // NAMESPACE/NAME
  bool is_as_dumped = false;        // The input is a dump, and was held still.
  std::optional<PodStatus> dumped;  // What the cluster says, unless the pod simply runs or has finished.
  // How the pod stands: in such a dump, or else at the end of the run.
  PodPhase phase = PodPhase::kPending;
  std::string node, reason, message;
  SimTime submitted{}, bound = kNever, finished = kNever;

  std::string held_with;  // Its job, if the queue discipline holds the pod back; `message` then says why.
  bool names_node = false;
  bool is_refused = false;          // It was never created, and so has no phase. `message` is the API server's.
  std::optional<Attempt> attempt;   // Absent if the scheduler never tried: the pod names its node, or is gated.
  std::vector<std::string> causes;  // What is wrong on the nodes, or who holds its quota.
  std::vector<Suggestion> suggestions;
  std::vector<std::string> warnings;
};

}  // namespace fakefleet
