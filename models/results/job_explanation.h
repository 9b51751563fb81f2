#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/results/explanation.h"

namespace fakefleet {

// The last pod of one name, at the end of the run.
struct JobPod {
  std::string name, node;
  PodPhase phase = PodPhase::kPending;
  std::string reason, message;
};

struct RoleStanding {
  std::string name;  // "worker"; empty if its pods have no suffix.
  std::uint32_t replicas = 0;
  bool is_created_last = false;
  std::vector<JobPod> pods;
  std::uint32_t refused = 0;  // Pods that were never created,
  std::string refusal;        // and the API server's answer to the first.
};

// Another job, with pods that take what this one lacks on nodes that would suit it, or of its quota.
struct Holder {
  enum class Standing : std::uint8_t { kWorking, kWorkingForEver, kHalfStarted, kEnded, kIdle };
  std::string job;
  Standing standing = Standing::kWorking;
  std::uint32_t pods = 0;
  double gpus = 0;
};

// How far a job with pods that lack nodes is from having them all.
struct Shortfall {
  std::uint32_t placed = 0, waiting = 0;
  std::uint32_t refused = 0;       // By the API server. If there are such, all that follows is about them.
  std::uint32_t fit_now = 0;       // Of the waiting ones, together.
  std::uint32_t needed = 0;        // Of the waiting ones, to reach the gang's minimum.
  std::vector<std::string> lacks;  // The resources that keep the others off nodes that are large enough.
  std::vector<Holder> holders;     // Most GPUs first.
  bool is_deadlocked = false;
  // "ClusterQueue vision", if that keeps the job from the nodes. `lacks` and `holders` are then about its quota.
  std::string queue;
};

struct JobExplanation {
  std::string job, kind, policy;  // The job is NAMESPACE/NAME.
  PodPhase state = PodPhase::kPending;
  bool is_as_dumped = false;  // As in a PodExplanation.
  bool suspended = false;
  SimTime submitted{}, started = kNever, finished = kNever;
  std::optional<Duration> wait;  // As in a JobRecord.
  std::uint32_t nodes = 0, racks = 0, restarts = 0;
  std::vector<RoleStanding> roles;
  std::optional<Shortfall> shortfall;
  // What keeps its pods from the scheduler, where their messages do not say; or else what is wrong on the nodes.
  std::vector<std::string> causes;
  bool causes_are_of_nodes = false;
  std::vector<Suggestion> suggestions;  // Each starts the whole job. They name no node.
  std::vector<std::string> warnings;
};

}  // namespace fakefleet
