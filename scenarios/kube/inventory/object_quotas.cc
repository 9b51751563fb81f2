// The keys of a ResourceQuota that count workloads and their claims.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/inventory/admission.h"

namespace fakefleet {
namespace {

constexpr std::string_view kStorageKey = "requests.storage";
constexpr auto kClaimKeys =
    std::to_array<std::string_view>({"persistentvolumeclaims", "count/persistentvolumeclaims", kStorageKey});

// A kind of workload that is, or that creates, an object which the key counts.
struct CountedKind {
  std::string_view key, kind;
};
constexpr auto kCountedKinds = std::to_array<CountedKind>({
    {"count/jobs.batch", "Job"},
    {"count/jobs.batch", "JobSet"},
    {"count/jobs.batch", "MPIJob"},
    {"count/jobs.batch.volcano.sh", "VolcanoJob"},
    {"count/jobsets.jobset.x-k8s.io", "JobSet"},
    {"count/mpijobs.kubeflow.org", "MPIJob"},
    {"count/pytorchjobs.kubeflow.org", "PyTorchJob"},
    {"count/deployments.apps", "Deployment"},
    {"count/replicasets.apps", "Deployment"},
    {"count/replicasets.apps", "ReplicaSet"},
    {"count/statefulsets.apps", "StatefulSet"},
    {"count/daemonsets.apps", "DaemonSet"},
});

// A key for the claims of one class is the class, kOfClass, and the key for all claims.
constexpr std::string_view kOfClass = ".storageclass.storage.k8s.io/";

std::string_view WithoutClass(std::string_view key) {
  const std::size_t at = key.find(kOfClass);
  return at == std::string_view::npos ? key : key.substr(at + kOfClass.size());
}

// The most that one such job can add to what the key counts.
double MostUseOfKey(const JobTemplate& job, std::string_view whole_key) {
  const std::string_view key = WithoutClass(whole_key), of_class = whole_key.substr(0, whole_key.find(kOfClass));
  if (job.roles.empty() || !job.roles.front().pod->has_manifest()) return 0;
  if (std::ranges::count(kClaimKeys, key) == 0) {
    const auto counts_it = [&](const CountedKind& each) { return each.key == key && each.kind == job.kind; };
    if (std::ranges::none_of(kCountedKinds, counts_it)) return 0;
    return job.kind == "JobSet" && key == kCountedKinds.front().key ? job.pods_at_once() : 1;
  }
  double use = 0;
  for (const Role& role : job.roles) {
    for (const PodVolume& volume : role.pod->volumes) {
      if (volume.source == PodVolume::Source::kClaim || role.pod->is_admitted) continue;
      if (key != whole_key && volume.spec.class_name && volume.spec.class_name != of_class) continue;
      use += (key == kStorageKey ? static_cast<double>(volume.spec.size.value) : 1) * role.replicas;
    }
  }
  return use * job.groups_at_once();
}

}  // namespace

void AdmissionObjects::ReadObjectQuota(const Field& entry, const Field& object) {
  const std::string_view key = WithoutClass(entry.Key());
  if (std::ranges::count(kClaimKeys, key) + std::ranges::count(kCountedKinds, key, &CountedKind::key) == 0) return;
  const std::string_view unit = key == kStorageKey ? kEphemeralStorage : kPods;
  object_quotas_.push_back({.namespace_name = ReadNamespace(object["metadata"]),
                            .key = std::string(entry.Key()),
                            .hard = entry.Quantity(unit).value_or(kLargestAmount),
                            .used = object["status"]["used"][entry.Key()].Quantity(unit).value_or(Amount{}),
                            .place = entry.Locate()});
}

void AdmissionObjects::CheckObjectQuotas(const Scenario& scenario, Diagnostics& diagnostics) const {
  for (const ObjectQuota& quota : object_quotas_) {
    double dumped = 0, added = 0;
    for (const Workload& workload : scenario.workloads) {
      if (!workload.job || workload.job->namespace_name != quota.namespace_name) continue;
      const double each = MostUseOfKey(*workload.job, quota.key);
      if (each == 0) continue;
      const double jobs =
          workload.count ? static_cast<double>(*workload.count) : std::numeric_limits<double>::infinity();
      (dumped_.contains(workload.job) ? dumped : added) += each * jobs;
    }
    const double before = quota.used > Amount{} && !is_replay_ ? static_cast<double>(quota.used.value) : dumped;
    if (added == 0 || before + added <= static_cast<double>(quota.hard.value)) continue;
    diagnostics.Guess(
        quota.place,
        fmt::format("the input's jobs could exceed the quota on {}, which is not modelled: the API server "
                    "would refuse some objects, but here all are created",
                    quota.key),
        "raise or remove this key, or submit fewer jobs");
  }
}

}  // namespace fakefleet
