#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/explain/dump/dump_causes.h"

namespace fakefleet {
namespace {

const PodTemplate& SpecOf(const Workload& pod) { return *pod.job->roles.front().pod; }

std::string Kubectl(std::string_view verb, const Workload& pod) {
  return fmt::format("kubectl {} -n {} {}", verb, pod.job->namespace_name, pod.name);
}

DumpCause WaitCause(const Workload& pod, const ContainerWait& wait) {
  const std::string events = Kubectl("describe pod", pod);
  const std::string logs = fmt::format("{} -c {}", Kubectl("logs", pod), wait.container);
  const auto cause = [&](std::string kind, std::string title, std::string_view what, std::string fix) {
    const std::string age =
        wait.age > Duration{} ? fmt::format(", where it came {} ago", FormatDuration(wait.age)) : "";
    return DumpCause{.kind = std::move(kind),
                     .title = std::move(title),
                     .cause = fmt::format("{} ({}); it holds all that it asked for on {}{}", what, wait.Describe(),
                                          pod.named_node(), age),
                     .fix = std::move(fix)};
  };
  if (wait.is_on_dead_node) {
    return cause("node-down", "it is bound to a node that is not Ready", "its node is not Ready, so nothing starts it",
                 fmt::format("bring {} back, or have the pod made again elsewhere", pod.named_node()));
  }
  switch (wait.kind) {
    case WaitKind::kImage:
      return cause("image-pull", "an image cannot be pulled", "its image cannot be pulled",
                   fmt::format("mend the image's name or tag, its imagePullSecrets, or the node's way to the registry; "
                               "{} has the registry's answer",
                               events));
    case WaitKind::kConfig:
      return cause("container-config", "a container's configuration is wrong", "its container cannot be configured",
                   "create the Secret, ConfigMap or key that the message names, or mend the pod's template");
    case WaitKind::kCrash:
      return cause("crash-loop", "a container keeps exiting", "its container keeps exiting",
                   fmt::format("mend what makes it exit; {} --previous has its last output", logs));
    case WaitKind::kOther:
      return cause("container-error", "a container cannot be started", "its container cannot be started",
                   fmt::format("mend what the kubelet reports in {}", events));
    case WaitKind::kInit:
      return cause("starting", "it is still starting", "it is still in its init containers",
                   wait.is_stuck ? fmt::format("see what the init container waits for: {}", logs) : "");
    case WaitKind::kCreating:
      break;
  }
  return cause(
      "starting", "it is still starting", "its containers are yet to be made",
      wait.is_stuck ? fmt::format("look for a volume that does not mount or a network that fails in {}", events) : "");
}

DumpCause DeletionCause(const Workload& pod, const PodDeletion& deletion) {
  if (!deletion.is_stuck) {
    return {.kind = "terminating", .title = "terminating", .cause = "it is terminating, within its grace period"};
  }
  DumpCause stuck{.kind = "stuck-terminating", .title = "stuck terminating", .cause = "it is stuck terminating"};
  if (deletion.overdue > Duration{})
    stuck.cause += fmt::format(", {} past its grace period", FormatDuration(deletion.overdue));
  const std::string force = Kubectl("delete pod --force --grace-period=0", pod);
  const std::string finalizers = fmt::to_string(fmt::join(deletion.finalizers, ", "));
  stuck.hurts = "whatever the pod writes to, if its processes still run when its successor starts";
  if (deletion.is_on_dead_node) {
    stuck.cause += fmt::format(": {} is not Ready, so no kubelet confirms that it has stopped", pod.named_node());
    stuck.fix = fmt::format("bring {} back; or make sure that it is powered off, and only then run {}",
                            pod.named_node(), force);
    if (!finalizers.empty()) stuck.fix += fmt::format("; the finalizer {} must go too", finalizers);
  } else if (!finalizers.empty()) {
    stuck.cause += fmt::format(": the finalizer {} keeps it", finalizers);
    stuck.fix = fmt::format(
        "mend the controller that is to remove the finalizer {}; only if that is gone for good, remove it with {}",
        finalizers, Kubectl("edit pod", pod));
    stuck.hurts = "whatever the finalizer was to clean up, if it is removed by hand";
  } else {
    stuck.cause += fmt::format(": the kubelet of {} has not confirmed that it has stopped", pod.named_node());
    stuck.fix = fmt::format("look on {} for a hung process or mount; only once its processes are gone, run {}",
                            pod.named_node(), force);
  }
  return stuck;
}

DumpCause SchedulerCause(const Workload& pod, const std::string& nearest) {
  const std::string& name = SpecOf(pod).scheduler_name;
  return {.kind = "no-scheduler",
          .title = "no scheduler has its schedulerName",
          .cause = fmt::format("its schedulerName is {}, and nothing in the input shows a scheduler of that name, so "
                               "none has tried it{}",
                               name, nearest.empty() ? "" : "; the nearest name is " + nearest),
          .fix = fmt::format("create it again with schedulerName: {}, or run a scheduler named {}",
                             nearest.empty() ? kDefaultScheduler : std::string_view(nearest), name),
          .hurts = fmt::format("the pod itself, if it needs what only {} does", name)};
}

}  // namespace

std::optional<DumpCause> OwnCause(const Workload& pod) {
  const DumpedStatus* const status = pod.history.status.get();
  if (status == nullptr) return std::nullopt;
  if (status->deletion) {
    DumpCause cause = DeletionCause(pod, *status->deletion);
    if (pod.rollout && pod.rollout->awaits_old_pods)
      cause.cause += "; its Deployment has the strategy Recreate, and so makes no new pod until it is gone";
    return cause;
  }
  if (status->wait) return WaitCause(pod, *status->wait);
  if (status->lacks_scheduler) return SchedulerCause(pod, status->nearest_scheduler);
  return std::nullopt;
}

DumpCause Disagreement(const Workload& pod, const std::string& node) {
  const DumpedStatus& status = *pod.history.status;
  const std::string model = node.empty() ? "the model does not find that" : "the model finds room on " + node;
  DumpCause cause{.kind = "disagreement", .title = "the model cannot reproduce the cluster's verdict"};
  if (status.message.empty()) {
    cause.cause =
        fmt::format("no scheduler has given a verdict on it, and {}; it may only just have been created", model);
    cause.fix = fmt::format("if it stays so, check that the scheduler {} is running", SpecOf(pod).scheduler_name);
    return cause;
  }
  cause.cause = fmt::format(
      "the cluster says \"{}\", but {}. The cluster's word stands: the dump may lack objects, the scheduler may have "
      "rules that are not modelled, or things have changed since it last tried",
      status.message, model);
  cause.fix = fmt::format(
      "go by the cluster's message, and see {} for a newer one; or dump again with {}", Kubectl("describe pod", pod),
      status.blames_volumes() ? "pvc,pv,storageclasses,csinodes,csistoragecapacities"
                              : "the pods of all namespaces, and add the scheduler's configuration");
  return cause;
}

}  // namespace fakefleet
