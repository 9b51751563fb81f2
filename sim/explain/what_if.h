#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/results/explanation.h"
#include "sim/explain/watched_run.h"

namespace fakefleet {

using ScenarioEdit = std::function<void(Scenario&)>;

// A change that is yet to be tried in a whole run.
struct Proposal {
  Suggestion suggestion;
  ScenarioEdit edit;  // Null if no scenario can state it.
  // It would take the room of a pod that must stay, unless the run shows it preempting others.
  bool needs_other_victims = false;
};

// Runs changed scenarios for the sake of one pod or job. The scenario and the options must outlive it.
struct WhatIf {
  const Scenario& scenario;
  const RunOptions& options;
  Subject subject;
  std::vector<JobOutcome> unchanged;  // Of the run without any change.
  SimTime to_beat = kNever;           // When the pod started there, if it did.

  // The suggestion, with who fares worse and where the pod goes. Nothing if the job does not start whole with it, or if
  // the pod does not run the sooner, or only in the place of a pod that must stay.
  [[nodiscard]] std::optional<Suggestion> Try(Proposal proposal) const;
};

// Templates are shared, so these put an edited copy in the place of the original.
void EditTemplate(std::span<Workload> workloads, const JobTemplate* original,
                  const std::function<void(JobTemplate&)>& edit);
void EditPod(Role& role, const std::function<void(PodTemplate&)>& edit);

// Where one of the scenario's workloads is, there and in any copy of the scenario.
inline std::size_t PositionOf(const Workload& workload, const Scenario& scenario) {
  return static_cast<std::size_t>(&workload - scenario.workloads.data());
}

// How --set names an entry of a list: "pools.train".
std::string SettingPath(std::string_view list, const std::string& name);
// "a, b, and 3 more", where `names` are the first of `count`.
std::string FirstOf(const std::vector<std::string>& names, std::size_t count);
inline std::string_view Plural(std::integral auto count) { return count == 1 ? "" : "s"; }

}  // namespace fakefleet
