#include "scenarios/kube/listing.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

// Whether other objects can still change the pod's job, or call for a message about one of its own lines.
bool NeedsItsOwnDraft(const ManifestWorkload& read, const PodDraft& draft, const Inventory& inventory) {
  return draft.priority.place || (draft.runtime && !draft.runtime->admitted) || draft.network || read.profile ||
         inventory.pod_groups.JoinedLast(*read.workload.job);
}

// Of what most often tells pods apart.
std::size_t HashOf(const ManifestWorkload& read, const PodDraft& draft) {
  std::size_t hash = (draft.finished ? 2U : 0U) + (draft.pod->node_name.empty() ? 1U : 0U);
  const auto add = [&hash](std::size_t part) { hash = (hash * 1'000'003) ^ part; };
  const std::hash<std::string_view> of_text;
  add(of_text(draft.namespace_name));
  if (read.ownership && read.ownership->controller) add(of_text(read.ownership->controller->name));
  for (const auto& [key, value] : draft.pod->labels) add(of_text(value));
  for (const Container& container : draft.pod->containers) {
    add(of_text(container.image));
    for (const auto& [name, amount] : container.requests) add(static_cast<std::size_t>(amount.value));
  }
  return hash;
}

bool HaveLikeClaims(const PodDraft& one, const PodDraft& other) {
  const auto claims = [](const PodDraft& draft) {
    const PriorityClaim& priority = draft.priority;
    return std::tuple(std::tie(priority.class_name, priority.value, priority.may_preempt, priority.trusted),
                      draft.runtime ? std::string_view(draft.runtime->class_name) : std::string_view(),
                      std::tie(draft.place.file, draft.place.path), draft.pod->node_name.empty(),
                      draft.pod->node_name.empty() && draft.has_status);
  };
  return claims(one) == claims(other);
}

bool DifferOnlyInNode(PodTemplate& pod, const PodTemplate& model) {
  std::string node = std::exchange(pod.node_name, model.node_name);
  const bool is_alike = pod == model;
  pod.node_name = std::move(node);
  return is_alike;
}

// Leaves out their pod templates, and what a LikePod holds.
bool AreAlike(const ManifestWorkload& read, const ManifestWorkload& model) {
  JobTemplate job = *read.workload.job;
  job.roles.front().pod = model.workload.job->roles.front().pod;
  Workload workload = read.workload;
  workload.name = model.workload.name;
  workload.job = model.workload.job;
  workload.history.started_unix_s = model.workload.history.started_unix_s;
  workload.history.status = model.workload.history.status;
  const bool has_same_owner =
      read.ownership && model.ownership ? *read.ownership == *model.ownership : read.ownership == model.ownership;
  return has_same_owner && job == *model.workload.job && workload == model.workload;
}

// In place, since the workloads are most of the memory that a dump takes.
void SortPendingPods(WorkloadListing& listing) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < listing.notes.size(); ++i) {
    if (listing.notes[i].pending_since_unix_s) places.push_back(i);
  }
  // For each of the places, the one whose pod is to go there.
  std::vector<std::size_t> sources(places.size());
  for (std::size_t i = 0; i < sources.size(); ++i) sources[i] = i;
  std::ranges::stable_sort(sources, {}, [&](std::size_t i) { return listing.notes[places[i]].pending_since_unix_s; });
  for (std::size_t start = 0; start < sources.size(); ++start) {
    std::size_t at = start;
    for (; sources[at] != start; at = std::exchange(sources[at], at)) {
      std::swap(listing.workloads[places[at]], listing.workloads[places[sources[at]]]);
    }
    sources[at] = at;
  }
}

// Controllers of different kinds may share a name, and would then number their pods alike. A StatefulSet keeps NAME-i,
// which is its pods' real name; failing that, the first does. The others' pods become NAME-KIND-i.
void SeparatePodNames(std::span<WorkloadNote> workloads) {
  std::vector<Workload*> controllers;
  for (const WorkloadNote& note : workloads) {
    if (note.ownership == nullptr || note.ownership->self.kind.empty()) continue;
    if (note.workload->job->groups) controllers.push_back(note.workload);
  }
  std::ranges::stable_partition(controllers, [](const Workload* one) { return one->job->kind == "StatefulSet"; });
  std::set<std::pair<std::string_view, std::string_view>> taken;
  for (Workload* const controller : controllers) {
    if (taken.emplace(controller->job->namespace_name, controller->name).second) continue;
    JobTemplate job = *controller->job;
    for (Role& role : job.roles) role.suffix.insert(0, "-" + ascii::Lowercase(job.kind));
    controller->job = std::make_shared<const JobTemplate>(std::move(job));
  }
}

}  // namespace

bool KeepAsLikePod(ManifestWorkload& read, Inventory& inventory) {
  PodDraft& draft = inventory.drafts.back();
  if (inventory.keep_manifests || NeedsItsOwnDraft(read, draft, inventory)) return false;
  const ModelPod own{.workload = static_cast<std::uint32_t>(inventory.workloads.size()),
                     .draft = static_cast<std::uint32_t>(inventory.drafts.size() - 1),
                     .position = static_cast<std::uint32_t>(inventory.workload_count())};
  const auto [entry, is_first] = inventory.model_pods.try_emplace(HashOf(read, draft), own);
  ModelPod& model = entry->second;
  const PodDraft& model_draft = inventory.drafts[model.draft];
  if (is_first || !HaveLikeClaims(draft, model_draft) || !DifferOnlyInNode(*draft.pod, *model_draft.pod) ||
      !AreAlike(read, inventory.workloads[model.workload])) {
    model = own;
    return false;
  }
  inventory.like_pods.push_back({.name = std::move(read.workload.name),
                                 .node_name = std::move(draft.pod->node_name),
                                 .started_unix_s = read.workload.history.started_unix_s,
                                 .pending_since_unix_s = read.pending_since_unix_s,
                                 .status = std::move(read.workload.history.status),
                                 .line = draft.place.line,
                                 .object_line = read.workload.source.line,
                                 .position = own.position,
                                 .model_position = model.position,
                                 .model_draft = model.draft,
                                 .drafts_before = own.draft});
  inventory.drafts.pop_back();
  return true;
}

WorkloadListing ListWorkloads(Inventory& inventory) {
  WorkloadListing listing;
  auto& [workloads, notes] = listing;
  workloads.reserve(inventory.workload_count());
  notes.reserve(inventory.workload_count());
  std::deque<LikePod>& like_pods = inventory.like_pods;
  for (ManifestWorkload& read : inventory.workloads) {
    notes.push_back({.workload = &workloads.emplace_back(std::move(read.workload)),
                     .ownership = read.ownership.get(),
                     .pending_since_unix_s = read.pending_since_unix_s});
    for (; !like_pods.empty() && like_pods.front().position == workloads.size(); like_pods.pop_front()) {
      LikePod& like = like_pods.front();
      Workload& workload = workloads.emplace_back(workloads[like.model_position]);
      workload.name = std::move(like.name);
      workload.source.line = like.object_line;
      workload.node_name = std::move(like.node_name);
      workload.history.started_unix_s = like.started_unix_s;
      workload.history.status = std::move(like.status);
      notes.push_back({.workload = &workload,
                       .ownership = notes[like.model_position].ownership,
                       .pending_since_unix_s = like.pending_since_unix_s});
    }
  }
  SeparatePodNames(notes);
  return listing;
}

std::vector<Workload> InSubmissionOrder(WorkloadListing listing) {
  SortPendingPods(listing);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < listing.notes.size(); ++i) {
    if (listing.notes[i].is_idle) continue;
    if (kept != i) listing.workloads[kept] = std::move(listing.workloads[i]);
    ++kept;
  }
  listing.workloads.resize(kept);
  return std::move(listing.workloads);
}

}  // namespace fakefleet
