#include "scenarios/kube/inventory/policy_choice.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/inventory/kueue.h"
#include "scenarios/kube/inventory/pod_groups.h"

namespace fakefleet {
namespace {

// Those that it stands in for start jobs whole and pack them.
constexpr std::string_view kSubstitute = "gang+binpack";

bool IsVolcano(std::string_view name) { return name == "volcano" || name == "volcano-scheduler"; }

bool IsCoscheduling(std::string_view name) {
  return name == "scheduler-plugins-scheduler" || name.find("coscheduling") != std::string_view::npos;
}

bool EnablesCoscheduling(const Field& configuration) {
  for (const Field& profile : configuration["profiles"].Items()) {
    for (const std::string_view point : {"multiPoint", "permit"}) {
      for (const Field& plugin : profile["plugins"][point]["enabled"].Items()) {
        if (plugin["name"].Scalar() == "Coscheduling") return true;
      }
    }
  }
  return false;
}

bool HasGroupLabel(const Labels& labels) {
  return std::ranges::any_of(kGroupLabels, [&labels](std::string_view key) { return labels.contains(key); });
}

}  // namespace

bool IsBatchScheduler(std::string_view name) {
  return IsCoscheduling(name) || std::ranges::count(kBatchSchedulers, name) > 0;
}

void PolicyChoice::NoteObject(const Field& object, std::string_view kind, std::string_view api_version) {
  const auto note = [&](std::optional<Sign>& sign, std::string what) {
    if (!sign) sign = Sign{.what = std::move(what), .place = object["kind"].Locate()};
  };
  if (api_version.starts_with("kueue.x-k8s.io/")) note(kueue_, fmt::format("a Kueue {}", kind));
  if (api_version.starts_with("batch.volcano.sh/")) note(volcano_, "a Volcano Job");
  if (kind == "KubeSchedulerConfiguration" && EnablesCoscheduling(object)) {
    note(coscheduling_, "the Coscheduling plugin");
  }
  if (kind != "Node" && object["metadata"]["labels"][kKueueQueueLabel]) note(kueue_, "a Kueue queue label");
}

void PolicyChoice::NotePod(const PodDraft& draft, const SchedulerConfig& config) {
  const PodTemplate& pod = *draft.pod;
  if (!kueue_ && pod.labels.contains(kKueueQueueLabel)) kueue_ = Sign{"a Kueue queue label", draft.place};
  if (!coscheduling_ && HasGroupLabel(pod.labels)) coscheduling_ = Sign{"a PodGroup label", draft.place};
  const std::string& name = pod.scheduler_name;
  if (name == kDefaultScheduler || !IsBatchScheduler(name)) return;
  if (std::ranges::find(config.profiles, name, &SchedulerProfile::name) != config.profiles.end()) return;
  std::optional<Sign>& sign = IsVolcano(name) ? volcano_ : IsCoscheduling(name) ? coscheduling_ : unmodelled_;
  if (!sign) sign = Sign{"the scheduler " + name, draft.scheduler_place ? *draft.scheduler_place : draft.place};
}

void PolicyChoice::Choose(std::span<const PodDraft> drafts, Scenario& scenario, Diagnostics& diagnostics) {
  for (const PodDraft& draft : drafts) {
    if (!draft.finished) NotePod(draft, scenario.scheduler);
  }
  // Volcano reads the Scenario's queues too, so they are no conflict with it.
  if (scenario.queues && !kueue_ && !volcano_) kueue_ = Sign{"queues", {.file = "the Scenario"}};
  std::vector<std::pair<std::string_view, Sign>> signs;
  if (kueue_) signs.emplace_back("kueue", *kueue_);
  // Without a ClusterQueue, Kueue would hold nothing back.
  if (volcano_) signs.emplace(scenario.kueue ? signs.end() : signs.begin(), "volcano", *volcano_);
  if (coscheduling_) signs.emplace_back("coscheduling", *coscheduling_);
  if (scenario.policy.empty() && !signs.empty()) {
    const auto& [policy, sign] = signs.front();
    scenario.policy = policy;
    diagnostics.Warn(sign.place,
                     fmt::format("the policy is {}, since none is stated and the input has {}", policy, sign.what));
    for (const auto& [loser, other] : std::span(signs).subspan(1)) {
      diagnostics.Warn(other.place, fmt::format("{} calls for the policy {}, but a run has one and {} won; choose "
                                                "with --policy",
                                                other.what, loser, policy));
    }
  }
  if (!unmodelled_) return;
  // KAI, and Run:ai that is built on it, do start jobs whole and pack them.
  const bool is_guess = scenario.policy.empty() && !unmodelled_->what.ends_with("ai-scheduler");
  if (scenario.policy.empty()) scenario.policy = kSubstitute;
  const std::string problem =
      fmt::format("{} is not modelled, so the policy {} stands in for it", unmodelled_->what, scenario.policy);
  if (is_guess) {
    diagnostics.Assume(unmodelled_->place, RunsOnlyWrittenJobs, problem, "name the policy to stand in with --policy");
  } else {
    diagnostics.Warn(unmodelled_->place, problem);
  }
}

}  // namespace fakefleet
