#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "models/core/ascii.h"
#include "models/core/nearest.h"
#include "models/scenario/kueue_config.h"
#include "models/scenario/volcano_config.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/inventory/kueue.h"
#include "scenarios/scenario/spec.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

std::optional<GpuShare> ReadGpus(const Field& field) {
  constexpr double kMostGpus = 1e8;
  const std::optional<double> gpus = field.Number(0, kMostGpus);
  if (!gpus) return std::nullopt;
  return GpuShare{std::llround(*gpus * static_cast<double>(kWholeCard.value))};
}

QueuePreemption ReadPreemption(const Field& field) {
  if (field.IsMap()) return ReadQueuePreemption(field);
  const std::size_t word = field.Choice({"never", "reclaim", "priority", "both"}).value_or(0);
  return {.within_queue = word >= 2 ? PreemptionRule::kLowerPriority : PreemptionRule::kNever,
          .reclaim_within_cohort = word % 2 == 1 ? PreemptionRule::kAny : PreemptionRule::kNever};
}

QueueQuota ReadQueue(const Field& entry) {
  entry.RefuseKeysBut(
      {"name", "cohort", "quota", "borrowingLimit", "lendingLimit", "weight", "preemption", "queueingStrategy"});
  QueueQuota queue{.name = std::string(RequiredName(entry, "name", NameForm::kDnsSubdomain, "vision")),
                   .cohort = std::string(OptionalName(entry["cohort"], NameForm::kDnsSubdomain)),
                   .quota = ReadGpus(entry.Required("quota", "64")).value_or(GpuShare{}),
                   .borrowing_limit = ReadGpus(entry["borrowingLimit"]),
                   .lending_limit = ReadGpus(entry["lendingLimit"]),
                   .weight = ReadInt32(entry["weight"], 1),
                   .preemption = ReadPreemption(entry["preemption"]),
                   .strict_fifo = entry["queueingStrategy"].Choice({"BestEffortFIFO", "StrictFIFO"}) == 1U};
  for (const Field& limit : {entry["borrowingLimit"], entry["lendingLimit"]}) {
    if (limit && queue.cohort.empty()) limit.Error("only a queue in a cohort borrows or lends", "add cohort: all");
  }
  if (queue.lending_limit > queue.quota) entry["lendingLimit"].Error("is more than the quota", "lower it");
  return queue;
}

// Those that a job can name.
std::vector<std::string_view> DefinedQueues(const Scenario& scenario) {
  std::vector<std::string_view> names;
  if (scenario.queues) {
    for (const QueueQuota& queue : scenario.queues->queues) names.push_back(queue.name);
  }
  if (scenario.kueue) {
    for (const auto& [key, queue] : scenario.kueue->local_queues) names.push_back(key.second);
  }
  if (scenario.volcano) {
    for (const VolcanoQueue& queue : scenario.volcano->queues) names.push_back(queue.name);
  }
  return names;
}

}  // namespace

std::shared_ptr<const QueueQuotas> ReadQueues(const Field& field) {
  QueueQuotas quotas;
  std::set<std::string> names;
  for (const Field& entry : field.Items()) {
    const std::string& name = quotas.queues.emplace_back(ReadQueue(entry)).name;
    if (!name.empty() && !names.insert(name).second) {
      entry["name"].Error("there is already a queue named " + Quote(name), "rename one of them");
    }
  }
  return quotas.queues.empty() ? nullptr : std::make_shared<const QueueQuotas>(std::move(quotas));
}

void CheckQueueNames(const Field& workloads, const Scenario& scenario) {
  if (!scenario.queues) return;
  const std::vector<std::string_view> names = DefinedQueues(scenario);
  for (const Field& entry : workloads.Items()) {
    const std::string_view name = TextOrEmpty(entry["queue"]);
    if (name.empty() || std::ranges::find(names, name) != names.end()) continue;
    const std::optional<std::string> nearest = Nearest(name, names);
    entry["queue"].Error("no queue is named " + Quote(name),
                         nearest ? fmt::format("did you mean {}?", Quote(*nearest)) : "add it to `queues`");
  }
}

void WarnOfQueuesAlike(const Scenario& scenario, const Location& input, Diagnostics& diagnostics) {
  const std::vector<std::string_view> defined = DefinedQueues(scenario);
  std::set<std::string_view> names(defined.begin(), defined.end());
  for (const Workload& workload : scenario.workloads) {
    if (workload.job) names.insert(workload.job->queue);
    for (const JobVariant& variant : workload.mix) names.insert(variant.job->queue);
  }
  std::map<std::string, std::vector<std::string>> spellings;
  for (const std::string_view name : names) spellings[ascii::Lowercase(name)].push_back(Quote(name));
  for (const auto& [lowercase, alike] : spellings) {
    if (alike.size() < 2) continue;
    diagnostics.Warn(input, fmt::format("the queues {} differ only in case, and count as different queues; spell them "
                                        "alike if they are one",
                                        fmt::join(alike, " and ")));
  }
}

}  // namespace fakefleet
