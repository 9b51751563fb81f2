// What keeps the pods of a Deployment waiting while it replaces them.
#include <fmt/format.h>

#include <algorithm>

#include "sim/explain/dump/dump_causes.h"

namespace fakefleet {
namespace {

DumpCause StopOldPodsFirst(std::string_view deployment, std::int64_t unavailable, std::int64_t replicas) {
  return {.kind = "rollout",
          .title = "a rollout needs spare room",
          .fix = fmt::format("let old pods stop first: in the strategy of Deployment {}, set maxUnavailable: {} and "
                             "maxSurge: 0, or type: Recreate",
                             deployment, unavailable),
          .hurts = unavailable >= replicas
                       ? "its service, which is down until a new pod is ready"
                       : fmt::format("its service, which has {} of {} pods during a rollout, and none with Recreate",
                                     replicas - unavailable, replicas)};
}

}  // namespace

std::optional<Revision> RevisionOf(const Workload& pod) {
  constexpr std::string_view kOwner = "ReplicaSet/";
  std::string_view name = pod.job->owner_reference;
  if (!name.starts_with(kOwner)) return std::nullopt;
  name.remove_prefix(kOwner.size());
  const auto hash = FindLabel(pod.job->roles.front().pod->labels, "pod-template-hash");
  if (!hash || !name.ends_with(*hash)) return std::nullopt;
  name.remove_suffix(hash->size());
  if (!name.ends_with('-')) return std::nullopt;
  return Revision{{pod.job->namespace_name, name.substr(0, name.size() - 1)}, *hash};
}

DumpCause RolloutCause(const Workload& pod, const std::string& old_pod, std::int64_t in_the_way,
                       std::int64_t available) {
  const auto [namespace_name, name] = RevisionOf(pod).value().deployment;
  const std::string deployment = fmt::format("{}/{}", namespace_name, name);
  const Rollout* const rollout = pod.rollout.get();
  const std::int64_t replicas = rollout != nullptr ? rollout->replicas : available;
  const std::int64_t allowed = rollout != nullptr ? rollout->max_unavailable : 0;
  // The pods that it lacks count against maxUnavailable too. If none has stopped though the strategy allows it, some
  // that run are not ready.
  const std::int64_t unavailable = std::max(replicas - available, allowed) + in_the_way;
  DumpCause cause = StopOldPodsFirst(deployment, std::min(unavailable, replicas), replicas);
  cause.cause = fmt::format(
      "Deployment {} is in a rollout that needs spare room: this pod needs what the old pod {} "
      "holds, and ",
      deployment, old_pod);
  if (rollout == nullptr) {
    cause.cause += "old pods stop only as new ones become ready";
  } else if (rollout->recreates || replicas - available + in_the_way <= allowed) {
    cause.cause += "its strategy lets that pod stop, which has yet to happen";
    cause.fix = fmt::format("if it stays so, see which of its pods are not ready: kubectl describe deployment -n {} {}",
                            namespace_name, name);
    cause.hurts.clear();
  } else {
    cause.cause += fmt::format("its strategy keeps {} of {} pods available until a new one is ready",
                               replicas - allowed, replicas);
  }
  if (rollout != nullptr && rollout->is_paused) {
    cause.cause += "; it is also paused";
    cause.fix =
        fmt::format("run kubectl rollout resume -n {} deployment/{}; then, {}", namespace_name, name, cause.fix);
  }
  return cause;
}

std::optional<DumpCause> SurgeCause(const Workload& owner) {
  const Rollout* const rollout = owner.rollout.get();
  if (rollout == nullptr || !rollout->lacks_surge || rollout->max_unavailable > 0) return std::nullopt;
  const std::string deployment = fmt::format("{}/{}", owner.job->namespace_name, owner.name);
  DumpCause cause = StopOldPodsFirst(deployment, 1, rollout->replicas);
  cause.cause = fmt::format(
      "Deployment {} is in a rollout, whose strategy stops no old pod until a new one is ready, so it needs quota for "
      "more than its {} replicas",
      deployment, rollout->replicas);
  return cause;
}

}  // namespace fakefleet
