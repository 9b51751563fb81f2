#include "scenarios/kube/pods/pod_status.h"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "models/kube/taint_meaning.h"
#include "scenarios/kube/api/fields.h"

namespace fakefleet {
namespace {

// A kubelet needs a moment after the grace period to kill the containers and report it.
constexpr Duration kTimeToConfirmDeletion = std::chrono::minutes(1);
// Enough to pull a large image, or for init containers to fetch a model.
constexpr Duration kTimeToStart = std::chrono::minutes(30);

// clang-format off
constexpr auto kWaitKinds = std::to_array<std::pair<std::string_view, WaitKind>>({
    {"", WaitKind::kCreating}, {"ContainerCreating", WaitKind::kCreating}, {"PodInitializing", WaitKind::kCreating},
    {"ImagePullBackOff", WaitKind::kImage}, {"ErrImagePull", WaitKind::kImage}, {"ErrImageNeverPull", WaitKind::kImage},
    {"InvalidImageName", WaitKind::kImage}, {"ImageInspectError", WaitKind::kImage},
    {"RegistryUnavailable", WaitKind::kImage}, {"CreateContainerConfigError", WaitKind::kConfig},
    {"CrashLoopBackOff", WaitKind::kCrash}});
// clang-format on

// A registry's error may quote a signed URL, whose query is a credential.
std::string WithoutQueries(std::string_view message) {
  std::string kept;
  for (std::size_t mark = 0; (mark = message.find('?')) != std::string_view::npos;) {
    kept += message.substr(0, mark + 1);
    message.remove_prefix(std::min(message.find_first_of(" \"", mark), message.size()));
  }
  return kept.append(message);
}

std::optional<ContainerWait> ReadWait(const Field& container, std::string_view prefix) {
  const Field waiting = container["state"]["waiting"];
  if (!waiting) return std::nullopt;
  const std::string_view reason = TextOrEmpty(waiting["reason"]);
  const auto* const known = std::ranges::find(kWaitKinds, reason, &std::pair<std::string_view, WaitKind>::first);
  // The messages of other reasons can quote a command, its environment or a hook's output.
  const bool is_known = known != kWaitKinds.end();
  return ContainerWait{.kind = is_known ? known->second : WaitKind::kOther,
                       .container = std::string(TextOrEmpty(container["name"])),
                       .reason = fmt::format("{}{}", prefix, reason.empty() ? "ContainerCreating" : reason),
                       .message = is_known ? WithoutQueries(TextOrEmpty(waiting["message"])) : ""};
}

// A pod that is Running is held up only if none of its containers runs, or the one that waits has a device.
std::optional<ContainerWait> ReadWaitOfRunningPod(const Field& pod) {
  const std::vector<Field> containers = pod["status"]["containerStatuses"].Items();
  for (const Field& container : containers) {
    std::optional<ContainerWait> wait = ReadWait(container, "");
    if (!wait || wait->kind == WaitKind::kCreating) continue;
    if (std::ranges::none_of(containers, [](const Field& one) { return one["state"]["running"].IsMap(); })) return wait;
    for (const Field& spec : pod["spec"]["containers"].Items()) {
      if (TextOrEmpty(spec["name"]) != wait->container) continue;
      for (const Field& limit : spec["resources"]["limits"].Entries()) {
        if (limit.Key().find('/') != std::string_view::npos) return wait;
      }
    }
  }
  return std::nullopt;
}

// A failure says most, then a running init container.
ContainerWait ReadWaitOfPendingPod(const Field& status) {
  ContainerWait found{.reason = "ContainerCreating"};
  const std::vector<Field> inits = status["initContainerStatuses"].Items();
  for (std::size_t i = 0; i < inits.size(); ++i) {
    if (auto wait = ReadWait(inits[i], "Init:"); wait && wait->kind != WaitKind::kCreating) return std::move(*wait);
    if (!inits[i]["state"]["running"]) continue;
    found = {.kind = WaitKind::kInit,
             .container = std::string(TextOrEmpty(inits[i]["name"])),
             .reason = fmt::format("Init:{}/{}", i, inits.size())};
  }
  for (const Field& container : status["containerStatuses"].Items()) {
    std::optional<ContainerWait> wait = ReadWait(container, "");
    if (wait && wait->kind != WaitKind::kCreating) return std::move(*wait);
    if (wait && found.container.empty()) found = std::move(*wait);
  }
  return found;
}

std::optional<PodDeletion> ReadDeletion(const Field& metadata, DumpClock& clock) {
  const std::optional<std::int64_t> due = ReadTimestamp(metadata["deletionTimestamp"]);
  if (!due) return std::nullopt;
  const std::optional<Duration> grace_period = ReadSeconds(metadata["deletionGracePeriodSeconds"]);
  if (grace_period) clock.Note(*due - std::chrono::duration_cast<std::chrono::seconds>(*grace_period).count());
  return PodDeletion{.due_unix_s = *due, .grace_period = grace_period, .finalizers = metadata["finalizers"].Texts()};
}

std::unordered_set<std::string_view> DeadNodes(const Scenario& scenario) {
  std::unordered_set<std::string_view> names;
  for (const NodeGroup& group : scenario.node_groups) {
    if (std::ranges::any_of(group.node.taints, MarksDeadNode)) names.insert(group.name);
  }
  return names;
}

}  // namespace

void DumpClock::NoteConditions(const Field& conditions) {
  for (const Field& condition : conditions.Items()) {
    for (const std::string_view key : {"lastTransitionTime", "lastHeartbeatTime"}) Note(ReadTimestamp(condition[key]));
  }
}

std::shared_ptr<const DumpedStatus> ReadDumpedStatus(const Field& pod, std::optional<PodPhase> phase,
                                                     DumpClock& clock) {
  const Field status = pod["status"];
  const bool is_bound = IsStated(pod["spec"]["nodeName"]);
  DumpedStatus read{.phase = phase.value_or(is_bound ? PodPhase::kRunning : PodPhase::kPending),
                    .deletion = ReadDeletion(pod["metadata"], clock)};
  if (is_bound) read.wait = read.phase == PodPhase::kPending ? ReadWaitOfPendingPod(status) : ReadWaitOfRunningPod(pod);
  if (!read.wait && !read.deletion && (is_bound || !phase)) return nullptr;
  clock.NoteConditions(status["conditions"]);
  for (const Field& condition : status["conditions"].Items()) {
    if (TextOrEmpty(condition["type"]) != "PodScheduled" || condition["status"].Scalar() == "True") continue;
    read.reason = TextOrEmpty(condition["reason"]);
    read.message = TextOrEmpty(condition["message"]);
  }
  return std::make_shared<const DumpedStatus>(std::move(read));
}

void FindStuckPods(Scenario& scenario) {
  const std::unordered_set<std::string_view> dead = DeadNodes(scenario);
  const auto since = [now = scenario.dumped_unix_s](std::optional<std::int64_t> unix_s) {
    return unix_s && now > unix_s ? FromSeconds(static_cast<double>(*now - *unix_s)) : Duration{};
  };
  for (Workload& workload : scenario.workloads) {
    if (workload.history.status == nullptr) continue;
    DumpedStatus status = *workload.history.status;
    if (auto& wait = status.wait) {
      wait->age = since(workload.history.started_unix_s);
      const bool is_starting = wait->kind == WaitKind::kCreating || wait->kind == WaitKind::kInit;
      wait->is_on_dead_node = dead.contains(workload.named_node());
      wait->is_stuck = !is_starting || wait->is_on_dead_node || wait->age > kTimeToStart;
    }
    if (auto& deletion = status.deletion) {
      deletion->overdue = since(deletion->due_unix_s);
      deletion->is_on_dead_node = dead.contains(workload.named_node());
      // The kubelet sets the grace period to 0 when it is done, and then only a finalizer keeps the pod.
      const bool is_kept = !deletion->finalizers.empty() && deletion->grace_period == Duration{};
      deletion->is_stuck = deletion->is_on_dead_node || is_kept || deletion->overdue > kTimeToConfirmDeletion;
    }
    workload.history.status = std::make_shared<const DumpedStatus>(std::move(status));
  }
}

}  // namespace fakefleet
