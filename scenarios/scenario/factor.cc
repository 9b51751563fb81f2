#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <set>
#include <utility>

#include "models/kube/storage.h"
#include "models/scenario/admission_config.h"
#include "models/scenario/kueue_config.h"
#include "models/scenario/limits.h"
#include "models/scenario/trace.h"
#include "models/scenario/volcano_config.h"
#include "scenarios/scenario/spec.h"
#include "scenarios/scenario/twins.h"

namespace fakefleet {
namespace {

// Puts an edited copy in place of what is shared, if there is anything.
template <typename Shared, typename Edit>
void EditShared(std::shared_ptr<const Shared>& shared, Edit edit) {
  if (!shared) return;
  auto copy = std::make_shared<Shared>(*shared);
  edit(*copy);
  shared = std::move(copy);
}

// Whether more pods than were written can have such a volume, on nodes that were not.
bool ServesMorePods(const PodVolume& volume, const std::string& namespace_name, const Storage& storage) {
  if (volume.source == PodVolume::Source::kClaim) {
    return std::ranges::all_of(storage.claims, [&](const PersistentVolumeClaim& claim) {
      return claim.name != volume.claim_name || claim.namespace_name != namespace_name ||
             AllowsManyNodes(claim.spec.modes);
    });
  }
  const auto found = storage.classes.find(volume.spec.class_name.value_or(""));
  if (found == storage.classes.end()) return volume.spec.is_unknown;
  const auto driver = storage.drivers.find(found->second.provisioner);
  return !found->second.provisioner.empty() &&
         (driver == storage.drivers.end() || (!driver->second.tracks_capacity && driver->second.most_volumes.empty()));
}

// One of the two factors, and what it does to each part of a scenario.
class Multiplier {
 public:
  explicit Multiplier(const Field& field)
      : field_(field), factor_(field.Number(kSmallestFactor, kLargestFactor).value_or(1)) {}

  void Everything(Scenario& scenario) const {
    if (factor_ == 1) return;
    const std::vector<bool> twinned = FindTwinned(scenario.workloads);
    if (!HasRoom(scenario, twinned)) return;
    for (const NodeGroup& group : scenario.node_groups) {
      if (group.is_pool) WarnIfRounded(group.count, "the nodes of pool " + group.name);
    }
    const PlaceTwins places(scenario, factor_);
    CheckNodeNames(scenario);
    for (std::size_t i = 0; i < twinned.size(); ++i) {
      Workload& workload = scenario.workloads[i];
      if (workload.job->is_per_node()) continue;
      if (!CanGrow(workload, twinned[i], scenario, places)) return;
      if (workload.trace) {
        RepeatRows(workload);
      } else if (workload.copies) {
        Copies(workload);
      } else if (!twinned[i]) {
        Replicas(workload);
      }
    }
    AddTwins(scenario, twinned, TimesFactor(1, factor_), places);
    Quotas(scenario);
    Budgets(scenario.budgets);
    Events(scenario, places);
  }

  void Workloads(Scenario& scenario) const {
    if (factor_ == 1) return;
    for (Workload& workload : scenario.workloads) {
      if (!workload.copies || workload.job->is_per_node()) continue;
      if (!workload.trace) {
        Copies(workload);
      } else if (workload.trace->saturate || workload.trace->rows.back().submit == Duration{}) {
        RepeatRows(workload);
      } else {
        EditShared(workload.trace, [this](Trace& trace) {
          for (TraceRow& row : trace.rows) row.submit = Sooner(row.submit);
        });
      }
    }
  }

 private:
  static constexpr double kSmallestFactor = 1e-6, kLargestFactor = 1e6;

  [[nodiscard]] Duration Sooner(Duration time) const {
    return FromSeconds(std::min(Seconds(time) / factor_, Seconds(kLongestTime)));
  }

  // Twins take memory before CheckSize could count them.
  [[nodiscard]] bool HasRoom(const Scenario& scenario, const std::vector<bool>& twinned) const {
    constexpr double kMostTwins = 5e6;
    const auto nodes = static_cast<double>(std::ranges::count(scenario.node_groups, false, &NodeGroup::is_pool));
    const auto manifests = static_cast<double>(std::ranges::count(twinned, true));
    if (nodes * factor_ <= kMostNodes && manifests * factor_ <= kMostTwins) return true;
    field_.Error(fmt::format("it makes over {} Node objects or {:.0f} manifests", kMostNodes, kMostTwins), "lower it");
    return false;
  }

  void CheckNodeNames(const Scenario& scenario) const {
    std::set<std::string_view> names;
    for (const NodeGroup& group : scenario.node_groups) {
      if (group.is_pool || names.insert(group.name).second) continue;
      field_.Error(fmt::format("a twin would have the name of the Node {}", group.name), "rename that Node");
      return;
    }
  }

  [[nodiscard]] bool CanGrow(const Workload& workload, bool is_twinned, const Scenario& scenario,
                             const PlaceTwins& places) const {
    const auto refuse = [&](std::string_view why, std::string fix) {
      field_.Error(
          fmt::format("{} {} cannot be multiplied by {:g}: {}",
                      workload.copies ? "the workload" : "the " + workload.job->kind, workload.name, factor_, why),
          std::move(fix));
      return false;
    };
    if (is_twinned && factor_ != std::round(factor_)) {
      return refuse("a manifest can only be repeated whole",
                    "use whole factors, or make it the `template` of an entry of `workloads`, with a `count`");
    }
    std::vector<JobVariant> jobs = workload.mix;
    if (jobs.empty()) jobs.push_back({.job = workload.job});
    for (const JobVariant& variant : jobs) {
      for (const Role& role : variant.job->roles) {
        if (!is_twinned && places.AreNamedBy(*role.pod)) {
          return refuse("its pods name a node or a rack", "select nodes by a label that a whole pool has");
        }
        const auto is_tied = [&](const PodVolume& volume) {
          return !ServesMorePods(volume, variant.job->namespace_name, *scenario.storage);
        };
        if (scenario.storage && std::ranges::any_of(role.pod->volumes, is_tied)) {
          return refuse("it has a volume that further pods could neither share nor get anew",
                        "leave the PersistentVolumes, claims and StorageClasses out of the input");
        }
      }
    }
    return true;
  }

  void WarnIfRounded(std::uint64_t count, std::string_view what) const {
    constexpr double kSlack = 0.05;
    const double exact = static_cast<double>(count) * factor_;
    const std::uint32_t rounded = TimesFactor(count, factor_);
    if (std::abs(rounded - exact) <= kSlack * exact) return;
    field_.Warn(fmt::format("at a factor of {:g}, {} are rounded from {:.3g} to {}", factor_, what, exact, rounded));
  }

  // A `load` is a share of the cluster, so it stays.
  void Copies(Workload& workload) const {
    if (workload.count) {
      WarnIfRounded(*workload.count, "the copies of workload " + workload.name);
      workload.count = TimesFactor(*workload.count, factor_);
    }
    if (auto* const every = std::get_if<EveryArrival>(&workload.arrival)) every->gap = Sooner(every->gap);
    if (auto* const poisson = std::get_if<PoissonArrival>(&workload.arrival)) poisson->per_second *= factor_;
  }

  void Replicas(Workload& workload) const {
    WarnIfRounded(workload.job->groups_at_once(),
                  fmt::format("the replicas of {} {}", workload.job->kind, workload.name));
    EditShared(workload.job, [this](JobTemplate& job) {
      if (job.groups) job.groups->at_once = TimesFactor(job.groups->at_once, factor_);
    });
  }

  // The trace keeps its length and its busy hours. A row's repeats are spread over the time to the next row, and rows
  // are counted off kind by kind, so that the mix stays.
  void RepeatRows(Workload& workload) const {
    const Trace& old = *workload.trace;
    if (old.saturate) return;
    if (static_cast<double>(old.rows.size()) * factor_ > kMostPods) {
      field_.Error(fmt::format("it gives {} more jobs than the limit of {}", workload.name, kMostPods), "lower it");
      return;
    }
    Trace trace = old;
    trace.rows.clear();
    trace.names.clear();
    std::vector<std::uint64_t> counted(workload.mix.size());
    for (const TraceRow& row : old.rows) ++counted[row.variant];
    std::exclusive_scan(counted.begin(), counted.end(), counted.begin(), std::uint64_t{0});
    for (JobVariant& kind : workload.mix) kind.weight = 0;
    for (std::size_t i = 0; i < old.rows.size(); ++i) {
      const TraceRow& row = old.rows[i];
      const std::uint64_t earlier = counted[row.variant]++;
      const std::uint32_t repeats = TimesFactor(earlier + 1, factor_) - TimesFactor(earlier, factor_);
      workload.mix[row.variant].weight += repeats;
      const Duration gap = i + 1 < old.rows.size() ? old.rows[i + 1].submit - row.submit : Duration{};
      for (std::uint32_t repeat = 0; repeat < repeats; ++repeat) {
        trace.rows.emplace_back(row).submit += gap / repeats * repeat;
        if (!old.names.empty()) trace.names.push_back(TwinName(old.names[i], repeat));
      }
    }
    workload.count = trace.rows.size();
    workload.trace = std::make_shared<const Trace>(std::move(trace));
  }

  void Times(std::int64_t& number) const {
    constexpr auto kLargest = static_cast<double>(kLargestAmount.value);
    number = std::llround(std::clamp(static_cast<double>(number) * factor_, -kLargest, kLargest));
  }
  template <typename Unit>
  void Times(Count<Unit>& amount) const {
    Times(amount.value);
  }
  template <typename Number>
  void Times(std::optional<Number>& number) const {
    if (number) Times(*number);
  }
  void Times(Resources& resources) const {
    for (auto& [name, amount] : resources) Times(amount);
  }
  void Times(PodCount& pods) const {
    if (!pods.is_percentage) pods.value = TimesFactor(static_cast<std::uint64_t>(pods.value), factor_);
  }
  void Times(ResourceGroup& group) const {
    for (FlavorQuotas& flavor : group) {
      for (ResourceQuota& quota : flavor.quotas) TimesEach(quota.nominal, quota.borrowing_limit, quota.lending_limit);
    }
  }
  void TimesEach(auto&... numbers) const { (Times(numbers), ...); }

  void Quotas(Scenario& scenario) const {
    EditShared(scenario.queues, [this](QueueQuotas& own) {
      for (QueueQuota& queue : own.queues) TimesEach(queue.quota, queue.borrowing_limit, queue.lending_limit);
    });
    EditShared(scenario.kueue, [this](KueueConfig& kueue) {
      for (ClusterQueue& queue : kueue.cluster_queues) {
        for (ResourceGroup& group : queue.groups) Times(group);
      }
    });
    EditShared(scenario.volcano, [this](VolcanoConfig& volcano) {
      for (VolcanoQueue& queue : volcano.queues) TimesEach(queue.capability, queue.guarantee);
    });
    EditShared(scenario.admission, [this](AdmissionConfig& admission) {
      for (auto& [name, rules] : admission.namespaces) {
        for (NamespaceQuota& quota : rules.quotas) TimesEach(quota.hard, quota.unseen, quota.uncounted);
      }
    });
  }

  void Budgets(std::vector<DisruptionBudget>& budgets) const {
    for (DisruptionBudget& budget : budgets)
      TimesEach(budget.min_available, budget.max_unavailable, budget.spare_in_dump);
  }

  // An event on a node or a rack happens to its twins too, so that it hits the same share of the cluster.
  void Events(Scenario& scenario, const PlaceTwins& places) const {
    std::vector<NodeEvent> events;
    for (NodeEvent& event : scenario.events) {
      const std::string_view key =
          event.scope == NodeEvent::Scope::kNode ? kHostnameLabel : std::string_view(scenario.topology.rack);
      if (event.scope == NodeEvent::Scope::kPool || !places.IsPlace(key, event.target)) {
        if (auto* const scale = std::get_if<ScaleEvent>(&event.action))
          scale->count = TimesFactor(scale->count, factor_);
        if (auto* const drain = std::get_if<DrainEvent>(&event.action)) {
          drain->max_unavailable = TimesFactor(drain->max_unavailable, factor_);
        }
        events.push_back(std::move(event));
        continue;
      }
      std::uint32_t twin = 0;
      for (; const auto target = places.Of(key, event.target, twin); ++twin)
        events.emplace_back(event).target = *target;
      if (twin > 0) continue;
      field_.Warn(fmt::format("at a factor of {:g} there is no {}, so its events are left out", factor_, event.target));
    }
    scenario.events = std::move(events);
  }

  Field field_;
  double factor_;
};

}  // namespace

void ApplyFactors(const Field& spec, Scenario& scenario) {
  Multiplier(spec["workloadFactor"]).Workloads(scenario);
  Multiplier(spec["factor"]).Everything(scenario);
}

}  // namespace fakefleet
