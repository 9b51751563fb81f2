#include "scenarios/kube/listing.h"

#include <algorithm>
#include <set>
#include <utility>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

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
