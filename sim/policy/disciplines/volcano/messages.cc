// What the user is told of the jobs that their Volcano queue holds back.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/policy/disciplines/volcano/discipline.h"

namespace fakefleet {

std::optional<std::pair<std::string, std::string>> VolcanoDiscipline::WhyHeldBack(GangId id) {
  const Entry& entry = entries_[id];
  if (entry.queue == kNo<QueueId>) {
    return std::pair("QueueNotFound", fmt::format("there is no queue \"{}\"", gangs().TemplateOf(id).queue));
  }
  const QueueState& queue = queues_[entry.queue];
  if (queue.is_closed) return std::pair("QueueClosed", fmt::format("the queue \"{}\" is closed", queue.name));
  if (!queues_.limits()) return std::nullopt;
  const QueueResources& resources = queues_.resources();
  const auto explain = [&](std::string_view verb, const Usage& held, const Usage& more, std::string_view bound,
                           const Usage& limit) -> std::optional<std::string> {
    const std::optional<std::size_t> r = VolcanoQueues::Shortage(held, more, limit);
    if (!r) return std::nullopt;
    return fmt::format("the job needs {} {}; the queue \"{}\" {} {} and {} {}", resources.Format(*r, more[*r]),
                       resources.NameOf(*r), queue.name, verb, resources.Format(*r, held[*r]), bound,
                       resources.Format(*r, limit[*r]));
  };
  const Usage least = LeastOf(gangs()[id].shape);
  auto why = queue.has_gate && !entry.is_enqueued
                 ? explain("has running or enqueued", queue.committed, MinimumOf(id), "is capped at", queue.cap)
                 : std::nullopt;
  if (!why) why = explain("holds", queues_.Allocated(entry.queue), least, "is capped at", queue.cap);
  if (why) return std::pair("QueueCapability", *why);
  queues_.Divide();
  why = explain("holds", queues_.Allocated(entry.queue), least, "deserves", queues_.Deserved(entry.queue));
  if (why) return std::pair("QueueOverShare", *why);
  return std::nullopt;
}

std::optional<QueueHold> VolcanoDiscipline::QueueHolding(PodId pod) {
  const auto why = WhyWaiting(pod);
  if (!why || !why->first.starts_with("Queue")) return std::nullopt;
  const GangId id = gangs().GangOf(pod);
  const QueueId own = entries_[id].queue;
  QueueHold hold{.kind = "queue", .name = own == kNo<QueueId> ? gangs().TemplateOf(id).queue : queues_[own].name};
  if (own == kNo<QueueId> || queues_[own].is_closed) return hold;

  const QueueState& queue = queues_[own];
  const bool is_capped = why->first == "QueueCapability";
  hold.limit = is_capped ? QueueHold::Limit::kQuota : QueueHold::Limit::kShare;
  const Usage limit = is_capped ? queue.cap : queues_.Deserved(own);
  const Usage least = LeastOf(gangs()[id].shape);
  const Usage minimum = MinimumOf(id);
  const bool is_at_gate = is_capped && queue.has_gate && !entries_[id].is_enqueued;
  for (std::size_t r = 0; r < least.size(); ++r) {
    const double needed = std::max(least[r], is_at_gate ? minimum[r] : 0);
    const double total = std::max(queue.quotas[r]->usage + least[r], is_at_gate ? queue.committed[r] + minimum[r] : 0);
    if (needed <= 0 || !Exceeds(total, limit[r])) continue;
    const double unit = r == 0 ? static_cast<double>(kWholeCard.value) : 1;
    hold.lacks.push_back({.resource = queues_.resources().NameOf(r),
                          .needed = {std::llround(std::ceil(needed / unit))},
                          .missing = {std::llround(std::ceil((total - limit[r]) / unit))}});
  }
  for (const GangId other : gangs().ids()) {
    const std::vector<PodId>& placed = gangs()[other].placed;
    if (!placed.empty() && entries_[other].queue == own)
      hold.holders.insert(hold.holders.end(), placed.begin(), placed.end());
  }
  return hold;
}

std::vector<QueueUse> VolcanoDiscipline::Queues() {
  if (!queues_.limits()) return {};
  queues_.Divide();
  std::vector<QueueUse> uses;
  const QueueResources& resources = queues_.resources();
  for (const QueueId id : queues_.ids()) {
    const QueueState& queue = queues_[id];
    for (std::size_t r = 0; r < resources.size(); ++r) {
      const double unit = resources.UnitOf(r);
      uses.push_back({.kind = "queue",
                      .name = queue.name,
                      .resource = resources.NameOf(r),
                      .used = queue.quotas[r]->usage / unit,
                      .quota = std::isinf(queue.cap[r]) ? std::nullopt : std::optional(queue.cap[r] / unit),
                      .deserved = queues_.Deserved(id, r) / unit});
    }
  }
  return uses;
}

std::optional<GangDiscipline::Blocker> VolcanoDiscipline::BlockerOf(GangId id) {
  const Entry& entry = entries_[id];
  if (!IsOver() || !queues_.limits() || !entry.is_waiting || room().NeverFits(gangs()[id].shape)) return std::nullopt;
  const QueueState& queue = queues_[entry.queue];
  const bool is_too_large = VolcanoQueues::Shortage(queues_.resources().Zero(), MinimumOf(id), queue.cap).has_value();
  if (std::ranges::max(queues_.Allocated(entry.queue)) > 0 || is_too_large || !WhyHeldBack(id)) return std::nullopt;
  // Its queue holds nothing, so what is in its way is claimed by jobs that wait.
  const bool is_at_gate = queue.has_gate && !entry.is_enqueued;
  for (const GangId other : gangs().ids()) {
    const Entry& rival = entries_[other];
    if (!rival.is_waiting || !rival.is_enqueued || (rival.queue == entry.queue) != is_at_gate) continue;
    return Blocker{other, fmt::format("it cannot start, yet {} the queue \"{}\"",
                                      is_at_gate ? "is enqueued, and takes up the capability of" : "claims a share for",
                                      queues_[rival.queue].name)};
  }
  return std::nullopt;
}

std::vector<std::string> VolcanoDiscipline::Warnings() {
  std::map<std::string, std::size_t> stuck;
  for (const GangId id : gangs().ids()) {
    if (gangs()[id].shape == kNo<GangShapeId> || room().NeverFits(gangs()[id].shape)) continue;
    if (entries_[id].queue == kNo<QueueId>) {
      ++stuck[fmt::format("\"{}\", which does not exist", gangs().TemplateOf(id).queue)];
    } else if (const QueueState& queue = queues_[entries_[id].queue]; queue.is_closed) {
      ++stuck[fmt::format("\"{}\", which is closed", queue.name)];
    } else if (queues_.limits() &&
               VolcanoQueues::Shortage(queues_.resources().Zero(), LeastOf(gangs()[id].shape), queue.cap)) {
      ++stuck[fmt::format("\"{}\", whose whole capability is too small", queue.name)];
    } else if (queues_.limits() && std::ranges::max(queues_.Allocated(entries_[id].queue)) <= 0) {
      const auto why = WhyHeldBack(id);
      if (why && why->first == "QueueOverShare") {
        ++stuck[fmt::format("\"{}\", whose whole share is too small while other queues ask for theirs", queue.name)];
      }
    }
  }
  std::vector<std::string> warnings = GangDiscipline::Warnings();
  for (const auto& [queue, jobs] : stuck) {
    warnings.push_back(fmt::format("{} {} in the queue {}", jobs, jobs == 1 ? "job waits" : "jobs wait", queue));
  }
  return warnings;
}

}  // namespace fakefleet
