#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "models/core/ascii.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/listing.h"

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
      if (read.ownership != nullptr && !IsPod(read)) by_name_.emplace(KeyOf(read, read.ownership->self), &read);
    }
  }

  [[nodiscard]] bool empty() const { return by_name_.empty(); }

  // The controller that works through this one, if there is one.
  [[nodiscard]] WorkloadNote* Above(const WorkloadNote& read) const {
    const Ownership& ownership = *read.ownership;
    if (!ownership.controller || !WorksThrough(ownership.controller->kind, ownership.self.kind)) return nullptr;
    return Find(read, *ownership.controller);
  }

  [[nodiscard]] WorkloadNote* OwnerOf(const WorkloadNote& pod) const {
    if (!pod.ownership->controller) return nullptr;
    WorkloadNote* const direct = Find(pod, *pod.ownership->controller);
    if (direct == nullptr) return BeyondMissingLink(pod, *pod.ownership->controller);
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
    const std::string& uid = found->second->ownership->self.uid;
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
  if (owner.ownership->succeeded <= present) return;
  JobTemplate job = *owner.workload->job;
  std::uint32_t& completions = *job.groups->completions;
  completions -= std::min(completions, owner.ownership->succeeded - present);
  job.groups->at_once = std::min(job.groups->at_once, completions);
  owner.workload->job = std::make_shared<const JobTemplate>(std::move(job));
}

// A Deployment that has pods wants as many as its ReplicaSets do, which in a rollout may be more than its replicas.
void NoteRollout(Workload& deployment, std::span<const WorkloadNote* const> sets, std::span<Workload* const> pods) {
  if (!sets.empty() && !pods.empty()) {
    Rollout rollout = *deployment.rollout;
    std::int64_t wanted = 0, in_use = 0;
    for (const WorkloadNote* const set : sets) {
      wanted += set->workload->job->groups_at_once();
      if (set->workload->job->groups_at_once() > 0) ++in_use;
    }
    const WorkloadNote& newest = *std::ranges::max(sets, {}, [](const auto* set) { return set->ownership->revision; });
    if (newest.ownership->revision > 0) {
      rollout.newest_hash =
          FindLabel(newest.workload->job->roles.front().pod->labels, "pod-template-hash").value_or("");
    }
    const auto live = std::ranges::count_if(
        pods, [](const Workload* pod) { return !pod->history.finished && !pod->history.terminating; });
    rollout.awaits_old_pods = rollout.recreates && wanted == 0 && rollout.replicas > 0;
    rollout.lacks_surge = in_use > 1 && wanted > std::max<std::int64_t>(live, rollout.replicas);
    if (rollout.lacks_surge) {
      JobTemplate job = *deployment.job;
      job.groups->at_once = static_cast<std::uint32_t>(std::min<std::int64_t>(wanted, kMostReplicas));
      deployment.job = std::make_shared<const JobTemplate>(std::move(job));
    }
    deployment.rollout = std::make_shared<const Rollout>(std::move(rollout));
  }
  for (Workload* const pod : pods) pod->rollout = deployment.rollout;
}

constexpr auto kIndexLabels =
    std::to_array<std::string_view>({"apps.kubernetes.io/pod-index", "batch.kubernetes.io/job-completion-index",
                                     "training.kubeflow.org/replica-index", "volcano.sh/task-index"});

const PodTemplate& PodOf(const Workload& pod) { return *pod.job->roles.front().pod; }

// The number with which `text` starts, if a dash or nothing follows it.
std::optional<std::uint32_t> LeadingNumber(std::string_view text) {
  return ascii::ParseInteger<std::uint32_t>(text.substr(0, text.find('-')));
}

// What follows the role's part of a pod's name, if the name has that part.
std::optional<std::string_view> AfterRole(std::string_view name, std::string_view job, const Role& role) {
  if (!name.starts_with(job) || !name.substr(job.size()).starts_with(role.suffix)) return std::nullopt;
  name.remove_prefix(job.size() + role.suffix.size());
  if (name.empty()) return name;
  return name.starts_with('-') ? std::optional(name.substr(1)) : std::nullopt;
}

// The DaemonSet controller pins each pod to its node by affinity.
std::string PinnedNode(const PodTemplate& pod) {
  for (const NodeSelectorTerm& term : pod.node_affinity.required) {
    for (const Requirement& field : term.fields) {
      if (field.op == SelectorOperator::kIn && field.values.size() == 1) return field.values.front();
    }
  }
  return {};
}

// The places in one job, each a role and a replica, that its dumped pods take.
class Places {
 public:
  explicit Places(const Workload& owner) : owner_(owner), job_(*owner.job), lowest_free_(job_.roles.size()) {}

  // Returns false if the pod states no place, or one that is taken.
  bool TakeStated(Workload& pod) {
    const std::vector<std::uint32_t> roles = RolesOf(pod);
    if (roles.size() != 1) return false;
    const std::uint32_t role = roles.front();
    const std::optional<std::uint32_t> replica = StatedReplica(pod, job_.roles[role]);
    const std::uint32_t limit = job_.completions().value_or(job_.groups_at_once()) * job_.roles[role].replicas;
    return replica && *replica < limit && Take(pod, role, *replica);
  }

  void TakeLowestFree(Workload& pod) {
    for (const std::uint32_t role : RolesOf(pod)) {
      std::uint32_t& replica = lowest_free_[role];
      while (taken_.contains({role, replica})) ++replica;
      const bool has_room = job_.groups || replica < job_.roles[role].replicas;
      if (has_room && Take(pod, role, replica)) return;
    }
  }

 private:
  // Those that it may have: by its name, else by its labels, else any.
  [[nodiscard]] std::vector<std::uint32_t> RolesOf(const Workload& pod) const {
    std::optional<std::uint32_t> named;
    std::vector<std::uint32_t> labelled, all;
    for (std::uint32_t index = 0; index < job_.roles.size(); ++index) {
      const Role& role = job_.roles[index];
      if (AfterRole(pod.name, owner_.name, role) && (!named || role.suffix.size() > job_.roles[*named].suffix.size())) {
        named = index;
      }
    }
    if (named) return {*named};
    for (std::uint32_t index = 0; index < job_.roles.size(); ++index) {
      all.push_back(index);
      if (std::ranges::includes(PodOf(pod).labels, job_.roles[index].pod->labels)) labelled.push_back(index);
    }
    return labelled.empty() ? all : labelled;
  }

  [[nodiscard]] std::optional<std::uint32_t> StatedReplica(const Workload& pod, const Role& role) const {
    if (!role.indexed) return 0;
    if (const auto number = LeadingNumber(AfterRole(pod.name, owner_.name, role).value_or(""))) return number;
    for (const std::string_view key : kIndexLabels) {
      if (const auto value = FindLabel(PodOf(pod).labels, key)) return LeadingNumber(*value);
    }
    return std::nullopt;
  }

  bool Take(Workload& pod, std::uint32_t role, std::uint32_t replica) {
    // In a job with several groups, a finished pod leaves its place to its successor.
    const bool keeps_place = !pod.history.finished || !job_.groups;
    if (keeps_place && !taken_.emplace(role, replica).second) return false;
    pod.adoption = {.owner = owner_.job, .role = role, .replica = replica};
    if (job_.is_per_node() && PodOf(pod).node_name.empty()) pod.adoption->node = PinnedNode(PodOf(pod));
    return true;
  }

  const Workload& owner_;
  const JobTemplate& job_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> taken_;
  std::vector<std::uint32_t> lowest_free_;  // By role; no lower replica is free.
};

// Gives each pod the role and replica that its name or labels state, or else the lowest free one. A pod for which a
// training job has no place stays bare.
void PlacePods(Workload& owner, std::span<Workload* const> pods) {
  Places places(owner);
  // The pods that still hold something choose first.
  for (const bool finished : {false, true}) {
    std::vector<Workload*> unplaced;
    for (Workload* const pod : pods) {
      if (pod->history.finished.has_value() == finished && !places.TakeStated(*pod)) unplaced.push_back(pod);
    }
    for (Workload* const pod : unplaced) places.TakeLowestFree(*pod);
  }
  // A job that has pods has been submitted, whatever its annotation says.
  for (Workload* const pod : pods) {
    if (pod->adoption) pod->start = owner.start = SimTime{};
  }
}

}  // namespace

std::shared_ptr<const Ownership> ReadOwnership(const Field& object, const Kind& kind, std::string_view name) {
  const Field metadata = object["metadata"];
  std::optional<ObjectReference> controller = ReadController(metadata["ownerReferences"]);
  if (kind.name == "Pod") {
    return controller ? std::make_shared<const Ownership>(Ownership{.controller = std::move(controller)}) : nullptr;
  }
  Ownership ownership{.self = {.kind = QualifiedKind(kind),
                               .name = std::string(name),
                               .uid = std::string(metadata["uid"].Scalar().value_or(""))},
                      .controller = std::move(controller)};
  if (ownership.self.kind == kJob) ownership.succeeded = ReadRetries(object["status"]["succeeded"]).value_or(0);
  if (kind.name == "ReplicaSet") {
    const auto revision = metadata["annotations"]["deployment.kubernetes.io/revision"].Scalar();
    ownership.revision = ascii::ParseInteger<std::uint32_t>(revision.value_or("")).value_or(0);
  }
  return std::make_shared<const Ownership>(std::move(ownership));
}

void AdoptPods(std::span<WorkloadNote> workloads) {
  const Controllers controllers(workloads);
  if (controllers.empty()) return;
  std::unordered_map<const WorkloadNote*, std::vector<Workload*>> pods_of;
  std::unordered_map<const WorkloadNote*, std::vector<const WorkloadNote*>> go_betweens_of;
  for (WorkloadNote& read : workloads) {
    if (read.ownership == nullptr) continue;
    if (!IsPod(read)) {
      if (const WorkloadNote* const owner = controllers.Above(read)) go_betweens_of[owner].push_back(&read);
    } else if (const WorkloadNote* const owner = controllers.OwnerOf(read)) {
      pods_of[owner].push_back(read.workload);
    }
  }
  for (WorkloadNote& read : workloads) {
    if (read.ownership == nullptr || IsPod(read)) continue;
    const std::vector<Workload*>& pods = pods_of[&read];
    const JobTemplate& job = *read.workload->job;
    const bool is_scaled_to_nothing = !job.runs_to_completion() && job.groups_at_once() == 0;
    read.is_idle = controllers.Above(read) != nullptr || (is_scaled_to_nothing && pods.empty());
    if (read.is_idle) continue;
    CountDeletedSuccesses(read, pods);
    if (read.workload->rollout) NoteRollout(*read.workload, go_betweens_of[&read], pods);
    PlacePods(*read.workload, pods);
  }
}

}  // namespace fakefleet
