#include "scenarios/kube/workloads/mpijob_run_policy.h"

#include <tuple>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/workloads/common.h"

namespace fakefleet {
namespace {

void ReadSchedulingPolicy(const Field& policy, JobTemplate& job) {
  policy.DoubtKeysBut({"minAvailable", "minResources", "queue", "priorityClass", "scheduleTimeoutSeconds"});
  if (const auto members = ReadInt32(policy["minAvailable"], 0)) job.gang.min_members = *members;
  job.gang.min_resources = ReadResources(policy["minResources"]);
  if (const auto timeout = ReadSeconds(policy["scheduleTimeoutSeconds"]); timeout > Duration{}) {
    job.gang.permit_timeout = timeout;
  }
  job.queue = TextOrEmpty(policy["queue"]);
}

// The launcher of v1 is a bare pod, so only its kubelet can try it again.
void ReadRetriesOfV1(const Field& policy, JobTemplate& job) {
  for (const Field& unused : {policy["backoffLimit"], policy["activeDeadlineSeconds"]}) {
    if (unused) unused.Warn("mpi-operator does not act on backoffLimit or activeDeadlineSeconds in an MPIJob of v1");
  }
  if (!job.roles.empty() && job.roles.back().pod->restart_policy == RestartPolicy::kNever) job.retries.limit = 0;
}

}  // namespace

void ReadMpiRunPolicy(const Field& spec, MpiVersion version, JobTemplate& job) {
  const Field policy = spec["runPolicy"];
  policy.DoubtKeysBut({"cleanPodPolicy", "ttlSecondsAfterFinished", "activeDeadlineSeconds", "backoffLimit",
                       "schedulingPolicy", "suspend", "managedBy"});
  const bool is_old = version != MpiVersion::kV2beta1;
  const Field clean = (is_old && spec["cleanPodPolicy"] ? spec : policy)["cleanPodPolicy"];
  job.keeps_workers = clean.Choice({"None", "Running", "All"}).value_or(0) == 0;

  if (version == MpiVersion::kV1) {
    ReadRetriesOfV1(policy, job);
  } else {
    const auto stated = [&](std::string_view key) { return (is_old && !policy[key] ? spec : policy)[key]; };
    job.retries.limit = ReadRetries(stated("backoffLimit")).value_or(kLauncherBackoffLimit);
    job.deadline = ReadSeconds(stated("activeDeadlineSeconds"));
  }
  std::ignore = ReadSeconds(policy["ttlSecondsAfterFinished"]);  // It removes only the finished launcher.
  job.suspended = policy["suspend"].Boolean().value_or(false);
  ReadSchedulingPolicy(policy["schedulingPolicy"], job);
}

}  // namespace fakefleet
