#include "sim/explain/diagnosis/held_back.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "models/scenario/kueue_config.h"
#include "sim/explain/job/blocked_job.h"
#include "sim/explain/off_limits.h"

namespace fakefleet {
namespace {

struct HoldWords {
  std::string_view reason, kind, text, advice;
};

// clang-format off
constexpr auto kHoldWords = std::to_array<HoldWords>({
    {"WaitingForQuota", "queue", "its queue has too little quota left", "wait for the queue's jobs to end"},
    {"QueueCapability", "queue", "its queue is at its capability", "wait for the queue's jobs to end"},
    {"QueueOverShare", "queue", "its queue has had its share", "wait for the queue's jobs to end"},
    {"Inadmissible", "queue", "its queue can never admit it", "correct the job or the queue, as the message says"},
    {"QueueNotFound", "queue", "its queue does not exist", "create the queue, or correct its name in the job"},
    {"QueueClosed", "queue", "its queue is closed", "open the queue, or move the job to another"},
    {"BehindInQueue", "queue", "it is behind a job that cannot start", "start or withdraw the job at the head"},
    {"WouldDelayHead", "queue", "the free room is reserved for an earlier job", "wait for that job to start"},
    {"WaitingForTopology", "gang", "no domain of the Topology has room for its job",
     "wait for a domain to clear, or ask for a wider one"},
    {"GangIncomplete", "gang", "its gang lacks pods", "see why the other pods are missing, or lower minMember"},
    {"GangTooLarge", "gang", "its gang would not fit even an empty cluster", "make the job smaller, or add nodes"},
    {"GangUnschedulable", "gang", "there is room for the pod, but not for its whole gang",
     "wait for pods to end, add nodes, or make the job smaller"},
    {"WaitingOnPermit", "gang", "it holds a node, and waits for its gang", "make room for the rest of its PodGroup"},
    {"PodGroupBackoff", "gang", "its PodGroup has timed out", "make room for the whole PodGroup"},
    {"PodGroupMinResources", "gang", "its PodGroup's minResources are not free", "wait for pods to end, or add nodes"},
    {"NodeNotFound", "no-node", "it names a node that does not exist", "correct or drop its nodeName"},
    {"Unschedulable", "volume", "it waits for volumes that the input lacks", "dump again with pv and pvc"},
    {"Binding", "starting", "its node is chosen, and the bind is on its way", ""},
});
// clang-format on

std::string WithQueue(std::string_view text, const std::string& queue) {
  return queue.empty() ? std::string(text) : fmt::format("{} ({})", text, queue);
}

void DescribeOwnQuota(Engine& engine, PodId pod, CauseGroup& group) {
  const RunContext& context = engine.context();
  const std::string queue = QueueOf(context, pod);
  const Resources needs = TotalRequests(*context.catalog[context.cluster.pods()[pod].series].pod);
  for (const QueueUse& use : engine.policy().discipline->Queues()) {
    const Amount need = AmountOf(needs, use.resource);
    if (use.name != queue || need == Amount{} || !use.quota) continue;
    const Amount used{std::llround(use.used)};
    const Amount quota{std::llround(*use.quota)};
    if (used + need <= quota) continue;
    group.details.push_back(fmt::format("it needs {} {}, and {} {} uses {} of its quota of {} in flavor {}",
                                        FormatQuantity(use.resource, need), use.resource, use.kind, use.name,
                                        FormatQuantity(use.resource, used), FormatQuantity(use.resource, quota),
                                        use.flavor));
  }
}

// Lifting a gate by hand would start the pod outside its quota, or before what it needs is ready.
Cause GateCause(Engine& engine, PodId pod, std::string message) {
  const RunContext& context = engine.context();
  const PodSeriesId series = context.cluster.pods()[pod].series;
  if (!AwaitsKueue(context, pod)) {
    return {.kind = "gated",
            .text = fmt::format("it is behind a scheduling gate ({})",
                                fmt::join(context.catalog[series].pod->scheduling_gates, ", ")),
            .message = std::move(message),
            .advise = [](CauseGroup& group) {
              group.fixes = {Advice("see what the controller that set the gate is waiting for")};
            }};
  }
  return {
      .kind = "queue",
      .text = WithQueue("Kueue has not let it through its gate", QueueOf(context, pod)),
      .message = std::move(message),
      .advise =
          [namespace_name = context.catalog.NamespaceOf(series)](CauseGroup& group) {
            group.fixes = {Advice("see what its Workload waits for: kubectl describe workloads -n " + namespace_name)};
          },
      .investigate = [&engine, pod](CauseGroup& group) { DescribeOwnQuota(engine, pod, group); }};
}

// Its fix asks for no more quota, so it comes first.
void PutFirst(const std::optional<DumpCause>& cause, CauseGroup& group) {
  if (!cause) return;
  group.details.push_back(cause->cause);
  group.fixes.insert(group.fixes.begin(), Advice(cause->fix, cause->hurts));
}

void AdviseOnHold(const RunContext& context, const DumpHolders& holders, const QueueHold& hold, CauseGroup& group) {
  constexpr std::size_t kMostJobsListed = 3;
  std::set<JobId> jobs;
  std::vector<std::string> names;
  for (const PodId holder : hold.holders) {
    JobId job = context.cluster.pods()[holder].job;
    if (context.jobs[job].parent != kNo<JobId>) job = context.jobs[job].parent;
    if (jobs.insert(job).second && names.size() < kMostJobsListed) names.push_back(context.journal.NameOf(job));
  }
  if (!jobs.empty()) group.details.push_back("the quota is held by " + FirstOf(names, jobs.size()));
  if (std::optional<Proposal> proposal = LoosenQueue(context.cluster.scenario(), hold, 1)) {
    group.fixes.insert(group.fixes.begin(), std::move(proposal->suggestion));
  }
  PutFirst(holders.OfQuota(hold.holders), group);
}

}  // namespace

std::string QueueOf(const RunContext& context, PodId pod) {
  const JobTemplate& job = *context.catalog[context.jobs[context.cluster.pods()[pod].job].series].job;
  if (const auto& kueue = context.cluster.scenario().kueue) {
    const auto local = kueue->local_queues.find({job.namespace_name, job.queue});
    if (local != kueue->local_queues.end()) return local->second.cluster_queue;
  }
  return job.queue;
}

Cause HeldBackCause(Engine& engine, const DumpHolders& holders, PodId pod, const std::string& reason,
                    std::string message) {
  if (reason == "SchedulingGated") return GateCause(engine, pod, std::move(message));
  const auto* const known = std::ranges::find(kHoldWords, reason, &HoldWords::reason);
  const HoldWords words = known == kHoldWords.end() ? HoldWords{.kind = "other", .text = reason} : *known;
  return {.kind = std::string(words.kind),
          .text = WithQueue(words.text, words.kind == "queue" ? QueueOf(engine.context(), pod) : ""),
          .message = message,
          .advise =
              [message, advice = words.advice](CauseGroup& group) {
                group.details.push_back(message);
                if (!advice.empty()) group.fixes.push_back(Advice(std::string(advice)));
              },
          .investigate =
              [&engine, &holders, pod](CauseGroup& group) {
                if (group.kind != "queue") return;
                if (const auto hold = engine.policy().discipline->QueueHolding(pod)) {
                  AdviseOnHold(engine.context(), holders, *hold, group);
                }
                if (engine.policy().discipline->HasRoomFor(pod)) return;
                group.details.emplace_back("the nodes have no room for its job either");
                group.fixes.insert(group.fixes.begin(),
                                   Advice("make room first: wait for pods to end, add nodes, or make the job smaller"));
              }};
}

Cause RefusalCause(const Engine& engine, const DumpHolders& holders, const RefusedPods& pods) {
  std::string text = "it exceeded a quota that now has room";
  std::string advice = pods.is_retried ? "wait for its controller to try again" : "create it again";
  if (pods.has_flaw) {
    text = fmt::format("it breaks the LimitRange or ResourceQuota rules of namespace {}",
                       engine.context().catalog.NamespaceOf(pods.series));
    advice = "give its containers the requests and limits that the message asks for";
  } else if (!pods.lacks.empty()) {
    const QuotaBook::Counter& counter = pods.lacks.front().counter;
    text = fmt::format("it would exceed ResourceQuota {}/{} ({})", counter.namespace_name, counter.quota->name,
                       counter.key);
    advice = pods.is_retried ? "wait for the namespace's pods to end" : "create it again once the quota has room";
  }
  return {.kind = "quota",
          .text = std::move(text),
          .message = pods.message,
          .advise =
              [message = pods.message, advice](CauseGroup& group) {
                group.details.push_back(message);
                group.fixes.push_back(Advice(advice));
              },
          .investigate =
              [&engine, &holders, pods](CauseGroup& group) {
                if (const auto hold = HoldOfQuota(engine.admission(), {&pods, 1})) {
                  AdviseOnHold(engine.context(), holders, *hold, group);
                  PutFirst(SurgeCause(*SourceOf(engine.context(), pods.series).workload), group);
                }
              }};
}

Cause CauseFromDump(const DumpCause& cause) {
  return {.kind = cause.kind, .text = cause.title, .advise = [cause](CauseGroup& group) {
            group.details.push_back(cause.cause);
            if (!cause.fix.empty()) group.fixes.push_back(Advice(cause.fix, cause.hurts));
          }};
}

}  // namespace fakefleet
