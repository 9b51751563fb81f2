#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/core/time.h"
#include "models/kube/pod.h"
#include "models/scenario/api_client.h"

namespace fakefleet {

// What a controller does about a pod that is lost. Where several roles lose pods at once, the later action wins.
enum class LossAction : std::uint8_t {
  kCount,         // Replaces it, which uses a retry.
  kIgnore,        // Replaces it, which does not.
  kRestartGroup,  // Replaces all the pods of its group, which uses a retry.
  kFailGroup,     // Gives up on its group, as a Job does on an index. Requires `groups`.
  kFailJob,
  kUnknown,  // Taken as kCount, with the job's `unknown_loss_warning`.
};

// What follows when a ChildJob fails.
enum class ChildFailure : std::uint8_t {
  kFailJob,
  kRestart,  // Replaces all the pods of the group, which uses a retry.
  kRestartUncounted,
  kUnknown,  // Taken as kRestart, with the job's `unknown_loss_warning`.
};

// A role that is a job within the job, with retries and a backoff of its own. They begin afresh with each restart.
struct ChildJob {
  std::optional<std::uint32_t> retries;
  std::optional<Duration> deadline;  // The earliest of them is the job's `deadline`.
  ChildFailure past_retries = ChildFailure::kRestart, past_deadline = ChildFailure::kRestart;
  ChildFailure by_policy = ChildFailure::kRestart;  // For a loss whose action is kFailJob.
  bool operator==(const ChildJob&) const = default;
};

// Like pods of one group.
struct Role {
  std::shared_ptr<const PodTemplate> pod;
  std::uint32_t replicas = 1;  // In each group.
  // A pod's name is the job's, then this, then "-NUMBER" if indexed. A role's numbers run on from group to group.
  std::string suffix;
  bool indexed = false;
  bool is_launcher = false;              // It ends with its job, and without GPUs it is not one of the job's ranks.
  bool is_created_last = false;          // Only once all the other pods of its group run.
  bool replaced_if_failed = true;        // A deleted pod always is.
  bool fails_job_if_unreplaced = false;  // As a launcher does. Otherwise the job stalls.
  // Its deletion is acted on when it begins. Otherwise the pod must first be gone, as when its name is used again.
  bool replaced_while_terminating = false;
  std::optional<ChildJob> child;
  LossAction on_disruption = LossAction::kCount;  // It was preempted or drained, or its node failed.
  LossAction on_failure = LossAction::kCount;     // It was refused, or its container or GPU failed.
  LossAction on_deletion = LossAction::kCount;    // Volcano evicted it.
  bool operator==(const Role&) const = default;
};

struct IndexRange {
  std::uint32_t first = 0, last = 0;
  bool operator==(const IndexRange&) const = default;
};

// A job succeeds once `count` of these groups have.
struct SuccessRule {
  std::vector<IndexRange> indexes;
  std::uint32_t count = 0;
  bool operator==(const SuccessRule&) const = default;
};

// A job without a stated number of completions creates no more groups once one has succeeded.
enum class WorkQueue : std::uint8_t { kNo, kOpen, kDrained };

// How a job makes copies of its group, and when it has had enough of them. Each copy has an index, does the work of the
// job's duration by itself, and restarts by itself.
struct Groups {
  std::uint32_t at_once = 1;
  bool one_per_node = false;         // In place of `at_once`: one on each node that its selector and tolerations allow.
  std::optional<Duration> in_order;  // If set, each is created, or replaced, once those before it have run this long.
  // How many must end; one that ends makes way for the next. Absent: the job is a service, whose groups end only if
  // they are given a duration.
  std::optional<std::uint32_t> completions;
  WorkQueue work_queue = WorkQueue::kNo;
  std::vector<SuccessRule> success_rules;  // Any of them ends the job early.
  std::optional<std::uint32_t> max_failed;
  bool operator==(const Groups&) const = default;
};

// How long a job creates no pod after it has lost one, under a real control plane. It doubles with each loss, until a
// group succeeds. A ChildJob, and a group with a `limit_per_group`, backs off by itself.
struct Backoff {
  Duration first{}, longest{};
  bool operator==(const Backoff&) const = default;
};

// What uses a retry, and how many there are. Each role says what the loss of one of its pods leads to.
struct Retries {
  std::optional<std::uint32_t> limit, limit_per_group;  // Absent: no limit.
  // Otherwise only a pod that fails or that interrupts its group's work uses one, so pods lost together use just one.
  bool counts_every_pod = false;
  bool counts_container_restarts = true;  // The kubelet's, in a crash loop.
  bool sums_container_restarts = false;   // Over its pods. Otherwise the pod with the most counts.
  Backoff backoff;
  bool operator==(const Retries&) const = default;
};

// What a batch scheduler is told about the pods that must start together.
struct GangSpec {
  // Of a PodGroup that the pods name, and that other jobs of the namespace may share. Empty: the job is its own gang.
  std::string group;
  std::optional<std::uint32_t> min_members;  // Absent: all its pods.
  Resources min_resources;
  std::optional<Duration> permit_timeout;
  bool operator==(const GangSpec&) const = default;
};

// What only `render` needs of an MPIJob. The hostfile has a line for each host: its name, then `line_end`, in which
// "{job}" stands for the job's name.
struct MpiHostfile {
  bool launcher_is_host = false;
  std::string line_end;
  bool operator==(const MpiHostfile&) const = default;
};

// A rule that is not modelled, and that would act while at least `pods` of a training job run, but not all.
struct PartialStartWarning {
  std::uint32_t pods = 0;          // 0: there is none.
  bool holds_after_start = false;  // Also once the job has run whole, and lost a pod.
  std::string text;
  bool operator==(const PartialStartWarning&) const = default;
};

struct KueueRequest;

// What a manifest asks for, without its name. Its roles make up a group: pods that work only while all of them run, and
// that end together. A training job is one group, and a Deployment is many groups of one pod.
struct JobTemplate {
  std::string kind = "Pod";  // For people to read. It decides nothing in a run.
  std::string namespace_name = "default";
  std::vector<Role> roles;  // In the order in which their pods are created.
  // Without a controller it is a bare pod, which has the job's name and takes the job with it when it is lost.
  bool has_controller = false;
  std::optional<ApiClient> client;  // Absent: no rate limit holds its pods up.
  std::optional<Groups> groups;     // Absent: the job is its one group.
  Retries retries;
  // Between tries to create a pod that the API server refuses. By default it is that of client-go's work queues.
  Backoff refusal_backoff{.first = std::chrono::milliseconds{5}, .longest = std::chrono::seconds{1000}};
  bool waits_until_enqueued = false;  // Under Volcano, its controller creates no pod before then.
  std::optional<Duration> ttl;        // From its end until its pods are deleted. Absent: they stay.
  std::optional<Duration> deadline;
  bool suspended = false;           // It creates no pods.
  bool keeps_workers = false;       // They run on, with their GPUs, after the job has ended.
  bool limits_end_workers = false;  // Even so they go if it ends by its deadline or its container restarts.

  // Of a Pod object: its controller as KIND/NAME, whether or not the input has that. A static pod's is "Node/".
  std::string owner_reference;

  std::string unknown_loss_warning;
  PartialStartWarning partial_start;

  GangSpec gang;
  std::string queue;
  std::shared_ptr<const KueueRequest> kueue;  // What it asks of Kueue beyond its queue; may be null.
  std::optional<MpiHostfile> hostfile;

  [[nodiscard]] std::uint32_t groups_at_once() const { return groups ? groups->at_once : 1; }
  [[nodiscard]] std::uint32_t group_size() const {
    std::uint32_t pods = 0;
    for (const Role& role : roles) pods += role.replicas;
    return pods;
  }
  [[nodiscard]] std::uint32_t pods_at_once() const { return group_size() * groups_at_once(); }
  [[nodiscard]] bool is_per_node() const { return groups && groups->one_per_node; }
  [[nodiscard]] bool is_static_pod() const { return owner_reference == "Node/"; }
  // Its pods are of use only on their own nodes, so a drain leaves them.
  [[nodiscard]] bool serves_its_node() const {
    return is_per_node() || is_static_pod() || owner_reference.starts_with("DaemonSet/");
  }
  [[nodiscard]] std::optional<std::uint32_t> completions() const { return groups ? groups->completions : std::nullopt; }
  [[nodiscard]] bool runs_to_completion() const { return !groups || groups->completions; }
  // As a training job's do, whatever its size. Under any policy but kube-default, such a group is a gang.
  [[nodiscard]] bool pods_work_together() const { return has_controller && (!groups || group_size() > 1); }
  bool operator==(const JobTemplate&) const = default;
};

}  // namespace fakefleet
