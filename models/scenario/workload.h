#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/core/time.h"
#include "models/kube/pod.h"

namespace fakefleet {

// Like pods of one job.
struct Role {
  std::shared_ptr<const PodTemplate> pod;
  std::uint32_t replicas = 1;
};

// What a manifest asks for, without its name. A bare pod is a job with one role of one replica.
struct JobTemplate {
  std::string kind = "Pod";
  std::string namespace_name = "default";
  std::vector<Role> roles;
};

struct AllAtOnce {};
struct EveryArrival {
  Duration gap{};  // The first copy comes at the start.
};
struct PoissonArrival {
  double per_second = 0;
};
// Poisson, at the rate at which the copies ask for this part of the cluster's GPU time.
struct LoadArrival {
  double load = 0;
};
using Arrival = std::variant<AllAtOnce, EveryArrival, PoissonArrival, LoadArrival>;

struct FixedDuration {
  Duration length = kForever;
};
struct ExponentialDuration {
  Duration mean{};
};
struct LognormalDuration {
  Duration median{};
  double sigma = 0;
};
struct UniformDuration {
  Duration min{}, max{};
};
using DurationModel = std::variant<FixedDuration, ExponentialDuration, LognormalDuration, UniformDuration>;

// What a live dump says has already happened to a pod.
struct PodHistory {
  std::optional<PodPhase> finished;  // Succeeded or Failed: it holds nothing.
  std::string reason, message;       // Of a finished pod.
  // status.startTime, in Unix seconds. Among equal victims, preemption spares the pod that started first.
  std::optional<std::int64_t> started_unix_s;
  bool terminating = false;  // It has a deletionTimestamp, and is gone one grace period after the start.
  std::string nominated_node;
};

// A source of jobs: an entry of a Scenario's `workloads`, or one manifest.
struct Workload {
  std::string name;
  bool copies = false;  // Jobs are named NAME-0, NAME-1, ... rather than NAME.
  std::shared_ptr<const JobTemplate> job;
  std::optional<std::uint64_t> count = 1;  // Absent: jobs arrive until the run's `until`, which must then be set.
  SimTime start{};                         // fakefleet/submit-at
  Arrival arrival;
  DurationModel duration;
  PodHistory history;
};

}  // namespace fakefleet
