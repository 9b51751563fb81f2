#include "sim/explain/proof.h"

#include <fmt/format.h>

#include <map>

#include "sim/engine/engine.h"
#include "sim/explain/scruples.h"

namespace fakefleet {
namespace {

// Whom one pod preempts. Where nodes tie, only the run itself can tell.
struct VictimWatch final : AttemptObserver {
  void BeforeAttempt(PodId /*pod*/) override {}
  void AfterAttempt(PodId id, std::optional<NodeId> /*chosen*/, const std::optional<Preemption>& preemption) override {
    if (!preemption || context->journal.NameOf(id) != pod) return;
    for (const PodId victim : preemption->victims) {
      victims.push_back(context->journal.NameOf(victim));
      is_unfair |= MustStayFor(*context, victim, id);
    }
  }

  const RunContext* context = nullptr;
  std::string pod;
  std::vector<std::string> victims;
  bool is_unfair = false;
};

}  // namespace

void EditTemplate(std::span<Workload> workloads, const JobTemplate* original,
                  const std::function<void(JobTemplate&)>& edit) {
  const auto edited = std::make_shared<JobTemplate>(*original);
  edit(*edited);
  const auto replace = [&](std::shared_ptr<const JobTemplate>& job) {
    if (job.get() == original) job = edited;
  };
  for (Workload& workload : workloads) {
    replace(workload.job);
    for (JobVariant& variant : workload.mix) replace(variant.job);
    if (workload.adoption) replace(workload.adoption->owner);
  }
}

std::optional<Suggestion> PodProof::Try(Proposal proposal) const {
  Suggestion& suggestion = proposal.suggestion;
  suggestion.is_proved = proposal.edit != nullptr;
  if (!suggestion.is_proved) return suggestion;
  Scenario changed = scenario;
  proposal.edit(changed);

  NullRecorder nowhere;
  VictimWatch watch;
  Engine engine(changed, options, nowhere, &watch);
  const RunContext& context = engine.context();
  watch.context = &context;
  watch.pod = pod;
  JobFates changed_fates;
  JobFates::Key helped;
  std::map<JobFates::Key, std::size_t> pending;  // Pods of jobs that work only when whole.
  bool runs = false;
  context.journal.Listen([&](const PodRecord& record) {
    changed_fates.Add(record, context.catalog);
    const JobFates::Key job = JobFates::KeyOf(record, context.catalog);
    if (record.phase == PodPhase::kPending && context.catalog[job.first].job->pods_work_together()) ++pending[job];
    if (context.journal.NameOf(record) != pod) return;
    const PodStatus status = context.journal.StatusOf(record);
    const bool has_run = status.phase == PodPhase::kRunning || status.phase == PodPhase::kSucceeded;
    runs = has_run && status.reason.empty() && record.bound < to_beat;
    helped = job;
    suggestion.node = status.node;
  });
  engine.Run(changed.until);
  engine.Finish();
  // Among pods that come at one instant, a higher priority takes another's room with no preemption.
  if (!runs || watch.is_unfair || (proposal.needs_other_victims && watch.victims.empty())) return std::nullopt;
  if (const std::size_t count = watch.victims.size(); count > 0) {
    suggestion.change += fmt::format(", which evicts {}{}", watch.victims.front(),
                                     count == 1 ? "" : fmt::format(" and {} more", count - 1));
  }
  if (pending.contains(helped)) {
    suggestion.hurts =
        JoinHurts(fmt::format("its own job, which holds the node and still lacks {} of its pods", pending[helped]),
                  suggestion.hurts);
  }
  changed_fates.Close();
  suggestion.hurts = JoinHurts(changed_fates.WorseThan(fates, helped, context.catalog), suggestion.hurts);
  return suggestion;
}

}  // namespace fakefleet
