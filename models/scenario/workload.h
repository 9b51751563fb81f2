#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/core/time.h"
#include "models/scenario/dumped_status.h"
#include "models/scenario/job_template.h"
#include "models/scenario/rollout.h"
#include "models/scenario/scenario_error.h"

namespace fakefleet {

struct JobProfile;
struct Trace;

struct AllAtOnce {
  bool operator==(const AllAtOnce&) const = default;
};
struct EveryArrival {
  Duration gap{};  // The first copy comes at the start.
  bool operator==(const EveryArrival&) const = default;
};
struct PoissonArrival {
  double per_second = 0;
  bool operator==(const PoissonArrival&) const = default;
};
// Poisson, at the rate at which the copies ask for this part of the cluster's GPU time.
struct LoadArrival {
  double load = 0;
  bool operator==(const LoadArrival&) const = default;
};
using Arrival = std::variant<AllAtOnce, EveryArrival, PoissonArrival, LoadArrival>;

struct FixedDuration {
  Duration length = kForever;
  bool operator==(const FixedDuration&) const = default;
};
struct ExponentialDuration {
  Duration mean{};
  bool operator==(const ExponentialDuration&) const = default;
};
struct LognormalDuration {
  Duration median{};
  double sigma = 0;
  bool operator==(const LognormalDuration&) const = default;
};
struct UniformDuration {
  Duration min{}, max{};
  bool operator==(const UniformDuration&) const = default;
};
// As long as the workload's profile, which it must have, takes for so many samples on the job's GPUs.
struct FixedWork {
  double samples = 0;
  bool operator==(const FixedWork&) const = default;
};
using DurationModel = std::variant<FixedDuration, ExponentialDuration, LognormalDuration, UniformDuration, FixedWork>;

// What a live dump says has already happened to a pod, or to a job: then only `finished` is used, and
// `started_unix_s` if the job has a deadline.
struct PodHistory {
  std::optional<PodPhase> finished;  // Succeeded or Failed: it holds nothing.
  std::string reason, message;       // Of a finished pod.
  // status.startTime, in Unix seconds. Among equal victims, preemption spares the pod that started first.
  std::optional<std::int64_t> started_unix_s;
  bool terminating = false;  // It has a deletionTimestamp. Unless stuck, it is gone one grace period after the start.
  std::string nominated_node;
  std::shared_ptr<const DumpedStatus> status;  // Null if it has finished or simply runs, as most of a dump's pods do.
  bool operator==(const PodHistory&) const = default;
};

// A dumped pod's place in the job that owns it. No two pods of a kTraining job have the same.
struct Adoption {
  std::shared_ptr<const JobTemplate> owner;  // The `job` of another workload.
  std::uint32_t role = 0, replica = 0;
  std::string node;  // That a DaemonSet's pod is meant for, if it is not yet bound.
  bool operator==(const Adoption&) const = default;
};

// One of the kinds of job that a workload draws from.
struct JobVariant {
  std::shared_ptr<const JobTemplate> job;
  double weight = 1;
  bool operator==(const JobVariant&) const = default;
};

// How long a scheduler is told that a job will run: `time`, or else `factor` times its duration.
struct Estimate {
  std::optional<Duration> time;
  double factor = 1;
  bool operator==(const Estimate&) const = default;
};

// A source of jobs: an entry of a Scenario's `workloads`, or one manifest.
struct Workload {
  std::string name;
  SourceLine source;
  bool copies = false;        // Jobs are named NAME-0, NAME-1, ... rather than NAME.
  std::string manifest_name;  // Of copies: the template's own metadata.name, if it has one.
  std::shared_ptr<const JobTemplate> job;
  // Pod objects that differ in little but their names and nodes share one `job`. If set, this is the node that this one
  // names, in place of the one in the template.
  std::string node_name;
  std::optional<std::uint64_t> count = 1;  // Absent: jobs arrive until the run's `until`, which must then be set.
  SimTime start{};                         // fakefleet/submit-at
  Arrival arrival;
  DurationModel duration;
  std::vector<JobVariant> mix;                // If there is one, each job is drawn from it, and `job` is its first.
  std::shared_ptr<const Trace> trace;         // If there is one, it lists the jobs, each of a kind in `mix`.
  std::shared_ptr<const JobProfile> profile;  // With one, the duration is that on whole GPUs with free communication.
  std::optional<double> gpu_use;   // Likewise. The part of a card that it keeps busy; it wins over the profile's.
  Duration checkpoint = kForever;  // The work between checkpoints; 0 is continuous.
  Duration restart_cost{};
  std::optional<Estimate> estimate;  // Absent: the job's deadline, or else its duration.
  PodHistory history;
  std::optional<Adoption> adoption;        // Then this is a bare Pod in all else.
  std::shared_ptr<const Rollout> rollout;  // Of a Deployment, and of the pods that it adopts.

  // Whether its speed depends on where it runs.
  [[nodiscard]] bool is_paced() const { return profile || gpu_use; }
  // Of a Pod object. Empty if it names none.
  [[nodiscard]] const std::string& named_node() const {
    return node_name.empty() ? job->roles.front().pod->node_name : node_name;
  }
  bool operator==(const Workload&) const = default;
};

}  // namespace fakefleet
