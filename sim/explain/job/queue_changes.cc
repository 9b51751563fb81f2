#include <fmt/format.h>

#include <algorithm>

#include "models/scenario/kueue_config.h"
#include "models/scenario/volcano_config.h"
#include "sim/explain/job/blocked_job.h"

namespace fakefleet {
namespace {

using Limit = QueueHold::Limit;

std::string FromTo(const std::string& resource, Amount from, Amount to) {
  return fmt::format("from {} to {} {}", FormatQuantity(resource, from), FormatQuantity(resource, to), resource);
}

Suggestion PassTheHead(const QueueHold& hold) {
  return {.kind = "queue-order",
          .change = fmt::format("set the queueingStrategy of {} {} to BestEffortFIFO", hold.kind, hold.name),
          .hurts = "the job at the head, which smaller ones may then pass again and again"};
}

Suggestion MoreQuota(std::string_view field, const QueueHold& hold, const std::vector<std::string>& steps) {
  return {.kind = "more-quota",
          .change = fmt::format("raise the {} of {} {} {}", field, hold.kind, hold.name, fmt::join(steps, ", and ")),
          .hurts = "other queues, whose jobs then compete with more of this one's for nodes"};
}

Suggestion Loosen(QueueQuota& queue, const QueueHold& hold, std::int64_t jobs) {
  if (hold.limit == Limit::kOrder) {
    queue.strict_fifo = false;
    Suggestion suggestion = PassTheHead(hold);
    suggestion.settings = {SettingPath("queues", queue.name) + ".queueingStrategy=BestEffortFIFO"};
    return suggestion;
  }
  const double before = Cards(queue.quota);
  constexpr std::int64_t kMostGpus = 1'000'000'000;
  queue.quota += kWholeCard * std::min(hold.lacks.front().MissingFor(jobs).value, kMostGpus);
  Suggestion suggestion = MoreQuota("quota", hold, {fmt::format("from {} to {} GPUs", before, Cards(queue.quota))});
  suggestion.settings = {fmt::format("{}.quota={}", SettingPath("queues", queue.name), Cards(queue.quota))};
  return suggestion;
}

Suggestion Loosen(ClusterQueue& queue, const QueueHold& hold, std::int64_t jobs) {
  if (hold.limit == Limit::kOrder) {
    queue.strict_fifo = false;
    return PassTheHead(hold);
  }
  std::vector<std::string> steps;
  for (const QueueHold::Lack& lack : hold.lacks) {
    for (ResourceGroup& group : queue.groups) {
      const auto flavor = std::ranges::find(group, lack.flavor, &FlavorQuotas::flavor);
      if (flavor == group.end()) continue;
      const auto quota = std::ranges::find(flavor->quotas, lack.resource, &ResourceQuota::resource);
      if (quota == flavor->quotas.end()) continue;
      const Amount before = std::exchange(quota->nominal, quota->nominal + lack.MissingFor(jobs));
      steps.push_back(fmt::format("{} in flavor {}", FromTo(lack.resource, before, quota->nominal), lack.flavor));
    }
  }
  return MoreQuota("nominalQuota", hold, steps);
}

Suggestion Loosen(VolcanoQueue& queue, const QueueHold& hold, std::int64_t jobs) {
  if (hold.limit == Limit::kShare) {
    constexpr std::int64_t kHeaviest = 65535;
    const std::int32_t before = queue.weight;
    queue.weight = static_cast<std::int32_t>(std::min(before * (jobs + 1), kHeaviest));
    return {.kind = "more-weight",
            .change = fmt::format("raise the weight of queue {} from {} to {}, for a larger quota", hold.name, before,
                                  queue.weight),
            .hurts = "other queues, whose shares shrink"};
  }
  std::vector<std::string> steps;
  for (const QueueHold::Lack& lack : hold.lacks) {
    const auto cap = queue.capability.find(lack.resource);
    if (cap == queue.capability.end()) continue;
    const Amount before = std::exchange(cap->second, cap->second + lack.MissingFor(jobs));
    steps.push_back(FromTo(lack.resource, before, cap->second));
  }
  return MoreQuota("quota (capability)", hold, steps);
}

template <typename Config, typename Queue>
std::optional<Proposal> LoosenIn(const Scenario& scenario, std::shared_ptr<const Config> Scenario::* config,
                                 std::vector<Queue> Config::* queues, const QueueHold& hold, std::int64_t jobs) {
  if (!(scenario.*config)) return std::nullopt;
  const auto edited = std::make_shared<Config>(*(scenario.*config));
  const auto queue = std::ranges::find((*edited).*queues, hold.name, &Queue::name);
  if (queue == ((*edited).*queues).end()) return std::nullopt;
  return Proposal{Loosen(*queue, hold, jobs), [edited, config](Scenario& changed) { changed.*config = edited; }};
}

}  // namespace

std::optional<Proposal> LoosenQueue(const Scenario& scenario, const QueueHold& hold, std::int64_t jobs) {
  if (hold.limit != Limit::kOrder && hold.lacks.empty()) return std::nullopt;
  if (std::optional<Proposal> raised = RaiseResourceQuota(scenario, hold, jobs)) return raised;
  if (hold.kind == "ClusterQueue")
    return LoosenIn(scenario, &Scenario::kueue, &KueueConfig::cluster_queues, hold, jobs);
  auto own = LoosenIn(scenario, &Scenario::queues, &QueueQuotas::queues, hold, jobs);
  return own ? own : LoosenIn(scenario, &Scenario::volcano, &VolcanoConfig::queues, hold, jobs);
}

}  // namespace fakefleet
