#include "scenarios/kube/like_pods.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <tuple>
#include <utility>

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
                      std::tie(draft.place.file, draft.place.path), draft.pod->node_name.empty());
  };
  return claims(one) == claims(other) && std::ranges::equal(one.timed_tolerations.Get(), other.timed_tolerations.Get());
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
  const bool has_same_owner =
      read.ownership && model.ownership ? *read.ownership == *model.ownership : read.ownership == model.ownership;
  return has_same_owner && job == *model.workload.job && workload == model.workload;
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
                                 .line = draft.place.line,
                                 .object_line = read.workload.source.line,
                                 .position = own.position,
                                 .model_position = model.position,
                                 .model_draft = model.draft,
                                 .drafts_before = own.draft});
  inventory.drafts.pop_back();
  return true;
}

}  // namespace fakefleet
