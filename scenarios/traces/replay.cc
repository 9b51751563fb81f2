#include "scenarios/traces/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/kinds.h"

namespace fakefleet {
namespace {

using UnixTime = std::optional<std::int64_t>;

struct Object {
  Field field;
  std::string_view kind, name;
  std::string namespace_name;

  [[nodiscard]] bool is_pod() const { return kind == "Pod"; }
  [[nodiscard]] std::string Key(std::string_view of_kind, std::string_view of_name) const {
    return fmt::format("{} {}/{}", of_kind, namespace_name, of_name);
  }
};

// A controller with whatever pods it has in the dump, or pods whose controller is not there.
struct DumpedJob {
  std::string_view name;
  const Object* controller = nullptr;
  std::vector<const Object*> pods;
};

struct Owner {
  std::string_view api_version, kind, name;
};

Owner OwnerOf(const Object& object) {
  for (const Field& owner : object.field["metadata"]["ownerReferences"].Items()) {
    if (owner["controller"].Boolean() == false) continue;
    return {TextOrEmpty(owner["apiVersion"]), TextOrEmpty(owner["kind"]), TextOrEmpty(owner["name"])};
  }
  return {};
}

// The name that the pods which must run together share. Empty for a pod that works alone.
std::string_view GangOf(const Object& pod) {
  const Field metadata = pod.field["metadata"];
  const Owner owner = OwnerOf(pod);
  if (owner.api_version.starts_with("kubeflow.org/") || owner.api_version.starts_with("batch.volcano.sh/")) {
    return owner.name;
  }
  for (const std::string_view label : {"training.kubeflow.org/job-name", "jobset.sigs.k8s.io/jobset-name",
                                       "scheduling.x-k8s.io/pod-group", "kueue.x-k8s.io/pod-group-name"}) {
    if (metadata["labels"][label]) return TextOrEmpty(metadata["labels"][label]);
  }
  return TextOrEmpty(metadata["annotations"]["scheduling.k8s.io/group-name"]);
}

class Families {
 public:
  explicit Families(const std::vector<Object>& objects) {
    for (const Object& object : objects) {
      if (!object.is_pod()) controllers_.emplace(object.Key(object.kind, object.name), &object);
    }
    for (const Object& object : objects) Add(object);
  }

  [[nodiscard]] const std::vector<DumpedJob>& jobs() const { return jobs_; }

 private:
  [[nodiscard]] const Object* Above(const Object& object) const {
    const Owner owner = OwnerOf(object);
    auto found = controllers_.find(object.Key(owner.kind, owner.name));
    // A dump often lacks the object between a pod and its controller, which is named after the controller.
    const std::string_view stem = owner.name.substr(0, owner.name.rfind('-'));
    if (found == controllers_.end() && owner.kind == "ReplicaSet")
      found = controllers_.find(object.Key("Deployment", stem));
    if (found == controllers_.end() && owner.kind == "Job") found = controllers_.find(object.Key("MPIJob", stem));
    return found == controllers_.end() ? nullptr : found->second;
  }

  void Add(const Object& object) {
    constexpr int kDeepestOwnership = 4;  // References may form a cycle.
    const Object* top = &object;
    for (int depth = 0; depth < kDeepestOwnership && Above(*top) != nullptr; ++depth) top = Above(*top);
    if (top->is_pod() && OwnerOf(object).kind == "DaemonSet") {
      object.field.Warn("a DaemonSet's pod is left out of the replay; add the DaemonSet to the dump");
      return;
    }
    const std::string_view gang = top->is_pod() ? GangOf(object) : "";
    const std::string_view name = gang.empty() ? top->name : gang;
    const auto [entry, is_new] =
        positions_.try_emplace(top->Key(gang.empty() ? top->kind : "gang", name), jobs_.size());
    if (is_new) jobs_.push_back({.name = name, .controller = top->is_pod() ? nullptr : top});
    if (object.is_pod()) jobs_[entry->second].pods.push_back(&object);
  }

  std::map<std::string, const Object*> controllers_;
  std::map<std::string, std::size_t> positions_;
  std::vector<DumpedJob> jobs_;
};

struct Run {
  UnixTime start, end;  // No end while it runs.
};

Run RunOfPod(const Field& status) {
  Run run;
  for (const Field& container : status["containerStatuses"].Items()) {
    const Field state = container["state"];
    const UnixTime start = ReadTimestamp(state[state["running"] ? "running" : "terminated"]["startedAt"]);
    // A container that could not start reports 1970.
    if (start > 0 && (!run.start || start < run.start)) run.start = start;
    run.end = std::max(run.end, ReadTimestamp(state["terminated"]["finishedAt"]));
  }
  if (!run.start) run.start = ReadTimestamp(status["startTime"]);
  const std::string_view phase = TextOrEmpty(status["phase"]);
  if (phase != "Succeeded" && phase != "Failed") {
    run.end.reset();
  } else if (!run.end) {  // An evicted pod may have no containers left to tell.
    for (const Field& condition : status["conditions"].Items()) {
      run.end = std::max(run.end, ReadTimestamp(condition["lastTransitionTime"]));
    }
    run.end = run.end.value_or(run.start.value_or(0));
  }
  return run;
}

Run RunOfController(const Field& status) {
  Run run{.start = ReadTimestamp(status["startTime"]), .end = ReadTimestamp(status["completionTime"])};
  for (const Field& condition : status["conditions"].Items()) {
    const std::string_view type = TextOrEmpty(condition["type"]);
    const bool ends = type == "Failed" || type == "Complete" || type == "Completed" || type == "Succeeded";
    if (ends && !run.end && condition["status"].Scalar() == "True") {
      run.end = ReadTimestamp(condition["lastTransitionTime"]);
    }
  }
  return run;
}

std::optional<Duration> LengthOf(const Run& run) {
  if (!run.end) return std::nullopt;
  return FromSeconds(static_cast<double>(*run.end - run.start.value_or(*run.end)));
}

// Of a batch Job it is the work of one pod. A controller's own startTime includes its pods' wait, so pods come first.
std::optional<Duration> RecordedDuration(const DumpedJob& dumped, const JobTemplate& job) {
  if (!job.runs_to_completion()) return std::nullopt;
  Run whole;
  Duration total{};
  std::int64_t ended = 0;
  for (const Object* pod : dumped.pods) {
    const Run run = RunOfPod(pod->field["status"]);
    whole = {.start = std::max(whole.start, run.start), .end = std::max(whole.end, run.end)};
    total += LengthOf(run).value_or(Duration{});
    ended += run.end ? 1 : 0;
  }
  if (ended > 0) return job.groups ? total / ended : LengthOf(whole);
  if (dumped.controller == nullptr) return std::nullopt;
  Run run = RunOfController(dumped.controller->field["status"]);
  run.start = std::max(run.start, whole.start);
  if (!run.start) run.start = ReadTimestamp(dumped.controller->field["metadata"]["creationTimestamp"]);
  const std::optional<Duration> length = LengthOf(run);
  if (!length || !job.groups) return length;
  const std::uint32_t at_once = std::max(job.groups->at_once, 1U);
  return *length / std::max((*job.completions() + at_once - 1) / at_once, 1U);
}

std::optional<Workload> ReadAfresh(const Object& object, TemplateOverrides overrides, KubeObjects& objects) {
  overrides.name = object.name;
  overrides.replayed_kind = object.kind;
  return objects.ReadTemplate(object.field, overrides);
}

std::optional<Workload> JoinPods(const DumpedJob& dumped, const TemplateOverrides& overrides, KubeObjects& objects) {
  std::optional<Workload> joined;
  JobTemplate job;
  for (const Object* pod : dumped.pods) {
    std::optional<Workload> read = ReadAfresh(*pod, overrides, objects);
    if (!read || !read->job) return std::nullopt;
    Role role = read->job->roles.front();
    role.suffix = pod->name.starts_with(dumped.name) ? std::string(pod->name.substr(dumped.name.size()))
                                                     : fmt::format("-{}", pod->name);
    if (!joined) {
      job = *read->job;
      job.roles.clear();
      joined = std::move(read);
    }
    job.roles.push_back(std::move(role));
  }
  if (!joined) return std::nullopt;
  job.gang = {};  // The job is its own gang, of the pods that the dump has.
  if (job.roles.size() > 1) {
    job.kind = "PodGroup";
    job.has_controller = true;
  }
  joined->job = std::make_shared<const JobTemplate>(std::move(job));
  return joined;
}

Duration Submission(const DumpedJob& dumped) {
  Duration first = kLongestTime;
  for (const Object* object : dumped.controller != nullptr ? std::vector{dumped.controller} : dumped.pods) {
    const UnixTime created =
        ReadTimestamp(object->field["metadata"].Required("creationTimestamp", "2025-03-01T12:00:00Z"));
    first = std::min(first, FromSeconds(static_cast<double>(created.value_or(0))));
  }
  return first;
}

}  // namespace

std::optional<DumpedObject> KeepForReplay(const Field& object, std::string_view implied_kind) {
  const std::string_view name = object["kind"] ? TextOrEmpty(object["kind"]) : implied_kind;
  const Kind* const kind = FindKind(TextOrEmpty(object["apiVersion"]), name);
  if (kind == nullptr || kind->read_workload == nullptr) return std::nullopt;
  return DumpedObject{.document = object.Copy(), .kind = std::string(name)};
}

Replay ReadReplay(const std::vector<DumpedObject>& dump, const TemplateOverrides& overrides,
                  const WorkloadSurroundings& surroundings) {
  std::vector<Object> objects;
  for (const DumpedObject& object : dump) {
    const Field field(object.document, *surroundings.diagnostics);
    objects.push_back({.field = field,
                       .kind = object.kind,
                       .name = TextOrEmpty(field["metadata"].Required("name", "train")),
                       .namespace_name = ReadNamespace(field["metadata"])});
  }
  Replay replay;
  const Families families(objects);
  for (const DumpedJob& dumped : families.jobs()) {
    const std::optional<Workload> read = dumped.controller != nullptr
                                             ? ReadAfresh(*dumped.controller, overrides, *surroundings.objects)
                                             : JoinPods(dumped, overrides, *surroundings.objects);
    if (!read || !read->job) continue;
    const auto* stated = std::get_if<FixedDuration>(&read->duration);
    const Duration duration =
        RecordedDuration(dumped, *read->job).value_or(stated != nullptr ? stated->length : kForever);
    if (duration == kForever) {
      (dumped.controller != nullptr ? dumped.controller : dumped.pods.front())
          ->field.Warn("a job that had not ended in the dump never ends in the replay");
    }
    replay.trace.rows.push_back({.submit = Submission(dumped),
                                 .duration = duration,
                                 .estimate = read->estimate.value_or(Estimate{}).time.value_or(kForever),
                                 .variant = static_cast<std::uint32_t>(replay.mix.size())});
    replay.trace.names.emplace_back(dumped.name);
    replay.mix.push_back({.job = read->job});
  }
  return replay;
}

}  // namespace fakefleet
