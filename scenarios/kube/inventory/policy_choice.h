#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {

// Collects the signs of a batch scheduler in the input, to choose the policy when none is stated.
class PolicyChoice {
 public:
  // Any object that has an effect, or a workload's manifest.
  void NoteObject(const Field& object, std::string_view kind, std::string_view api_version);
  // Sets the scenario's policy if it has none, and says why.
  void Choose(std::span<const PodDraft> drafts, Scenario& scenario, Diagnostics& diagnostics);

 private:
  struct Sign {
    std::string what;
    Location place;
  };

  void NotePod(const PodDraft& draft, const SchedulerConfig& config);

  std::optional<Sign> kueue_, volcano_, coscheduling_, unmodelled_;
};

inline constexpr auto kBatchSchedulers =
    std::to_array<std::string_view>({"volcano", "volcano-scheduler", "scheduler-plugins-scheduler", "kai-scheduler",
                                     "runai-scheduler", "yunikorn", "koord-scheduler", "kube-batch"});

// Whether PolicyChoice says what becomes of pods that name this scheduler.
bool IsBatchScheduler(std::string_view name);

}  // namespace fakefleet
