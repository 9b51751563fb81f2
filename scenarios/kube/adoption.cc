#include "scenarios/kube/adoption.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>
#include <utility>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/workloads/common.h"
#include "scenarios/kube/workloads/seating.h"

namespace fakefleet {
namespace {

constexpr std::string_view kDeployment = "apps/Deployment";
constexpr std::string_view kJob = "batch/Job";
constexpr std::string_view kJobSet = "jobset.x-k8s.io/JobSet";
constexpr std::string_view kMpiJob = "kubeflow.org/MPIJob";

// Owners, and the kinds through which they make their pods. Other ownership only ties lifetimes together.
constexpr auto kGoBetweens = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{kDeployment, "apps/ReplicaSet"}, {kJobSet, kJob}, {kMpiJob, kJob}, {kMpiJob, "apps/StatefulSet"}});

std::string QualifiedKind(const Kind& kind) {
  return fmt::format("{}/{}", kind.api_version.substr(0, kind.api_version.find('/')), kind.name);
}

// The reference marked as the controller, or else one that does not say.
std::optional<ObjectReference> ReadController(const Field& references) {
  std::optional<ObjectReference> found;
  for (const Field& reference : references.Items()) {
    const std::optional<bool> controls = reference["controller"].Boolean();
    const Kind* const kind = FindKind(TextOrEmpty(reference["apiVersion"]), TextOrEmpty(reference["kind"]));
    if (controls == true) found.reset();
    if (kind != nullptr && controls != false && !found) {
      found = {.kind = QualifiedKind(*kind),
               .name = std::string(TextOrEmpty(reference["name"])),
               .uid = std::string(reference["uid"].Scalar().value_or(""))};
    }
    if (controls == true) break;
  }
  return found;
}

bool IsPod(const WorkloadNote& read) { return !read.workload->job->has_controller; }

bool WorksThrough(std::string_view owner, std::string_view kind) {
  return std::ranges::find(kGoBetweens, std::pair(owner, kind)) != kGoBetweens.end();
}

class Controllers {
 public:
  explicit Controllers(std::span<WorkloadNote> workloads) {
    for (WorkloadNote& read : workloads) {
      if (read.lineage != nullptr && !IsPod(read)) by_name_.emplace(KeyOf(read, read.lineage->self), &read);
    }
  }

  [[nodiscard]] bool empty() const { return by_name_.empty(); }

  // The controller that works through this one, if there is one.
  [[nodiscard]] WorkloadNote* Above(const WorkloadNote& read) const {
    const Lineage& lineage = *read.lineage;
    if (!lineage.controller || !WorksThrough(lineage.controller->kind, lineage.self.kind)) return nullptr;
    return Find(read, *lineage.controller);
  }

  [[nodiscard]] WorkloadNote* OwnerOf(const WorkloadNote& pod) const {
    if (!pod.lineage->controller) return nullptr;
    WorkloadNote* const direct = Find(pod, *pod.lineage->controller);
    if (direct == nullptr) return BeyondMissingLink(pod, *pod.lineage->controller);
    WorkloadNote* const above = Above(*direct);
    return above == nullptr ? direct : above;
  }

 private:
  static std::string KeyOf(const WorkloadNote& neighbour, const ObjectReference& reference) {
    return fmt::format("{} {}/{}", reference.kind, neighbour.workload->job->namespace_name, reference.name);
  }

  [[nodiscard]] WorkloadNote* Find(const WorkloadNote& from, const ObjectReference& reference) const {
    const auto found = by_name_.find(KeyOf(from, reference));
    if (found == by_name_.end()) return nullptr;
    const std::string& uid = found->second->lineage->self.uid;
    return uid.empty() || reference.uid.empty() || uid == reference.uid ? found->second : nullptr;
  }

  // `kubectl get deployments,pods` leaves out the ReplicaSets between them, and each pod would count twice.
  [[nodiscard]] WorkloadNote* BeyondMissingLink(const WorkloadNote& pod, const ObjectReference& link) const {
    const Labels& labels = pod.workload->job->roles.front().pod->labels;
    const auto find = [&](std::string_view kind, std::string_view name) {
      return WorksThrough(kind, link.kind) ? Find(pod, {.kind = std::string(kind), .name = std::string(name)})
                                           : nullptr;
    };
    if (const auto set = FindLabel(labels, "jobset.sigs.k8s.io/jobset-name")) return find(kJobSet, *set);
    const std::size_t dash = link.name.rfind('-');
    if (dash == std::string::npos) return nullptr;
    const std::string_view stem = std::string_view(link.name).substr(0, dash);
    const std::string_view ending = std::string_view(link.name).substr(dash + 1);
    if (ending == "launcher" || ending == "worker") return find(kMpiJob, stem);
    return FindLabel(labels, "pod-template-hash") == ending ? find(kDeployment, stem) : nullptr;
  }

  std::unordered_map<std::string, WorkloadNote*> by_name_;
};

// Pods that succeeded and have since been deleted still count towards a Job's completions.
void CountDeletedSuccesses(WorkloadNote& owner, std::span<Workload* const> pods) {
  const auto present = static_cast<std::uint32_t>(
      std::ranges::count_if(pods, [](const Workload* pod) { return pod->history.finished == PodPhase::kSucceeded; }));
  if (owner.lineage->succeeded <= present) return;
  JobTemplate job = *owner.workload->job;
  std::uint32_t& completions = *job.groups->completions;
  completions -= std::min(completions, owner.lineage->succeeded - present);
  job.groups->at_once = std::min(job.groups->at_once, completions);
  owner.workload->job = std::make_shared<const JobTemplate>(std::move(job));
}

}  // namespace

std::shared_ptr<const Lineage> ReadLineage(const Field& object, const Kind& kind, std::string_view name) {
  const Field metadata = object["metadata"];
  std::optional<ObjectReference> controller = ReadController(metadata["ownerReferences"]);
  if (kind.name == "Pod") {
    return controller ? std::make_shared<const Lineage>(Lineage{.controller = std::move(controller)}) : nullptr;
  }
  Lineage lineage{.self = {.kind = QualifiedKind(kind),
                           .name = std::string(name),
                           .uid = std::string(metadata["uid"].Scalar().value_or(""))},
                  .controller = std::move(controller)};
  if (lineage.self.kind == kJob) lineage.succeeded = ReadRetries(object["status"]["succeeded"]).value_or(0);
  return std::make_shared<const Lineage>(std::move(lineage));
}

void AdoptPods(std::span<WorkloadNote> workloads) {
  const Controllers controllers(workloads);
  if (controllers.empty()) return;
  std::unordered_map<const WorkloadNote*, std::vector<Workload*>> pods_of;
  for (WorkloadNote& read : workloads) {
    if (read.lineage == nullptr || !IsPod(read)) continue;
    if (const WorkloadNote* const owner = controllers.OwnerOf(read)) pods_of[owner].push_back(read.workload);
  }
  for (WorkloadNote& read : workloads) {
    if (read.lineage == nullptr || IsPod(read)) continue;
    const std::vector<Workload*>& pods = pods_of[&read];
    const JobTemplate& job = *read.workload->job;
    const bool is_scaled_to_nothing = !job.runs_to_completion() && job.groups_at_once() == 0;
    read.is_idle = controllers.Above(read) != nullptr || (is_scaled_to_nothing && pods.empty());
    if (read.is_idle) continue;
    CountDeletedSuccesses(read, pods);
    SeatPods(*read.workload, pods);
  }
}

}  // namespace fakefleet
