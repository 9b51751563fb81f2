#include "sim/diagnose.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "sim/explain/diagnosis/gpu_accounts.h"
#include "sim/explain/diagnosis/held_back.h"
#include "sim/explain/diagnosis/node_survey.h"
#include "sim/explain/diagnosis/topics.h"
#include "sim/explain/dump/as_dumped.h"
#include "sim/explain/off_limits.h"
#include "sim/explain/what_if.h"
#include "sim/policy/ignored_queues.h"

namespace fakefleet {
namespace {

bool IsDump(const Scenario& scenario) {
  return scenario.dumped_unix_s ||
         std::ranges::any_of(scenario.workloads, [](const Workload& each) { return each.history.status != nullptr; });
}

std::set<const JobTemplate*> QueuedJobsWithPods(const Scenario& scenario) {
  std::set<const JobTemplate*> jobs;
  for (const Workload& pod : scenario.workloads) {
    if (pod.adoption && !pod.adoption->owner->queue.empty() && !pod.history.finished && !pod.history.terminating)
      jobs.insert(pod.adoption->owner.get());
  }
  return jobs;
}

// Asks a paused engine about each Pending pod. Like pods share one answer, and a group's advice is worked out once.
class Diagnoser {
 public:
  Diagnoser(Engine& engine, std::optional<SimTime> at)
      : engine_(engine), context_(engine.context()), pods_(context_.cluster.pods()), diagnosis_{.at = at} {}

  ClusterDiagnosis Run() && {
    for (const PodId pod : PendingPods()) Add(pod);
    for (const RefusedPods& pods : engine_.Refused()) Add(pods);
    PutLargestFirst();
    Advise();
    diagnosis_.policy = engine_.policy().name;
    diagnosis_.nodes = context_.cluster.nodes().present();
    const GpuShares& gpus = context_.ledger.levels().gpus;
    diagnosis_.gpus = gpus.total();
    gpus.ForEach([this](GpuResourceId id, GpuShare share) {
      diagnosis_.resources.emplace(context_.catalog.gpu_resources().Name(id), share);
    });
    diagnosis_.accounts = AccountForGpus(engine_, survey_.interest());
    AddQueues();
    return std::move(diagnosis_);
  }

 private:
  // The oldest first, but those that ask for GPUs before the others, so that a group's example is one that matters.
  [[nodiscard]] std::vector<PodId> PendingPods() const {
    std::vector<PodId> pending;
    for (const PodId id : pods_.ids()) {
      const Pod& pod = pods_[id];
      const bool exists = pod.state != PodState::kGone && pod.state != PodState::kTerminating;
      if (exists && pod.phase == PodPhase::kPending && !RunsElsewhere(context_, pod.series)) pending.push_back(id);
    }
    std::ranges::sort(pending, {}, [this](PodId id) { return std::pair(GpusOf(id) == GpuShare{}, pods_[id].serial); });
    return pending;
  }

  [[nodiscard]] GpuShare GpusOf(PodId pod) const { return context_.catalog[pods_[pod].series].gpus; }
  // Once time has passed, what the dump says is no longer the cluster's word.
  [[nodiscard]] const DumpedStatus* DumpedStatusOf(PodId pod) const {
    return diagnosis_.at ? nullptr : context_.catalog[pods_[pod].series].dumped;
  }

  void Add(PodId id) {
    const Pod& pod = pods_[id];
    const DumpedStatus* const dumped = DumpedStatusOf(id);
    Cause cause = ModelCause(id);
    WaitingPod waiting{
        .pod = context_.journal.NameOf(id), .model_message = cause.message, .agrees = !cause.would_start};
    if (pod.state == PodState::kStuck) {
      waiting.node = context_.cluster.nodes().Name(pod.node);
    } else {
      ++waiting_in_[QueueOf(context_, id)];
    }
    if (pod.state == PodState::kHeld) diagnosis_.gpus_not_counted += GpusOf(id);
    if (dumped != nullptr) {
      waiting.message = dumped->wait ? dumped->wait->Describe() : dumped->message;
      waiting.is_disputed = cause.would_start || TellsAnotherStory(waiting.message, cause.message, cause.binding);
    }
    if (waiting.is_disputed) {
      cause = ClustersCause(id, waiting);
    } else if (cause.would_start) {
      cause = FitsCause(id, cause);
    }

    if (!waiting.is_disputed && pod.state == PodState::kWaiting) NoteHalfStartedJob(id, cause);
    waiting.group = Join(std::move(cause), waiting.pod, 1, GpusOf(id));
    diagnosis_.pending.push_back(std::move(waiting));
  }

  void Add(const RefusedPods& pods) {
    const std::uint64_t count = pods.replicas.size();
    const GpuShare gpus = context_.catalog[pods.series].gpus * std::ssize(pods.replicas);
    refused_in_[context_.catalog.NamespaceOf(pods.series)] += count;
    const std::size_t group = Join(RefusalCause(engine_, holders_, pods), pods.example, count, gpus);
    diagnosis_.refused.push_back({.example = pods.example, .message = pods.message, .pods = count, .group = group});
  }

  // Returns the group.
  std::size_t Join(Cause cause, const std::string& example, std::uint64_t pods, GpuShare gpus) {
    const auto [entry, is_new] = groups_.try_emplace({cause.kind, cause.text}, diagnosis_.groups.size());
    if (is_new) {
      diagnosis_.groups.push_back({.kind = cause.kind, .cause = cause.text, .example = example});
      causes_.push_back(std::move(cause));
    }
    diagnosis_.groups[entry->second].pods += pods;
    diagnosis_.groups[entry->second].gpus += gpus;
    return entry->second;
  }

  void PutLargestFirst() {
    std::vector<std::size_t> order(causes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [this](std::size_t index) {
      return std::pair(diagnosis_.groups[index].gpus, diagnosis_.groups[index].pods);
    });
    std::vector<CauseGroup> groups = std::exchange(diagnosis_.groups, {});
    std::vector<Cause> causes = std::exchange(causes_, {});
    std::vector<std::size_t> place(order.size());
    for (const std::size_t index : order) {
      place[index] = causes_.size();
      diagnosis_.groups.push_back(std::move(groups[index]));
      causes_.push_back(std::move(causes[index]));
    }
    for (WaitingPod& pod : diagnosis_.pending) pod.group = place[pod.group];
    for (UnmadePods& pods : diagnosis_.refused) pods.group = place[pods.group];
    std::ranges::stable_sort(diagnosis_.pending, {}, &WaitingPod::group);
  }

  void Advise() {
    int investigations_left = 12;
    for (std::size_t i = 0; i < causes_.size(); ++i) {
      CauseGroup& group = diagnosis_.groups[i];
      if (causes_[i].advise) causes_[i].advise(group);
      if (causes_[i].investigate && investigations_left-- > 0) causes_[i].investigate(group);
      for (Suggestion& fix : group.fixes) fix.is_proved = false;
    }
  }

  Cause ModelCause(PodId id) {
    const Pod& pod = pods_[id];
    if (pod.state != PodState::kWaiting && context_.catalog[pod.series].dumped != nullptr) {
      if (const auto own = OwnCause(*SourceOf(context_, id).workload)) return CauseFromDump(*own);
    }
    if (pod.state == PodState::kStuck) return KubeletCause(pod.message);

    // A pod that its queue holds back is surveyed too, since the accounts show which idle nodes it could use.
    const bool is_alone = pod.nominated != kNo<NodeId> || pod.only_node != kNo<NodeId>;
    const auto [known, is_new] = by_shape_.try_emplace({pod.shape, is_alone ? id : kNo<PodId>, pod.state});
    if (is_new && pod.state == PodState::kWaiting) known->second = survey_.CauseOf(id);
    if (auto unmade = WhyNotMade(id)) return *std::move(unmade);
    if (const auto& held = HeldBack(id)) return *held;
    const bool lacks_room = pod.state == PodState::kWaiting && !known->second.would_start;
    const std::optional<DumpCause> holder = lacks_room ? holders_.OfRoom(id) : std::nullopt;
    if (!holder) return known->second;
    Cause cause = CauseFromDump(*holder);
    cause.message = known->second.message;
    cause.binding = known->second.binding;
    return cause;
  }

  // The model makes a controller's missing pods at once, where the cluster's controller may have reason not to.
  [[nodiscard]] std::optional<Cause> WhyNotMade(PodId id) const {
    const JobSeries& source = SourceOf(context_, id);
    if (diagnosis_.at || !source.job->has_controller) return std::nullopt;
    if (const auto old = holders_.OfRecreation(*source.workload)) return CauseFromDump(*old);
    const bool is_suspended = source.job->runs_to_completion() && !owners_.contains(source.job);
    if (!is_suspended || !LacksItsQueue(context_.cluster.scenario(), *source.job)) return std::nullopt;
    return CauseFromDump(
        {.kind = "queue",
         .title = fmt::format("Kueue has not admitted its job ({})", source.job->queue),
         .cause = std::string("its job has no pods. It ").append(kUnknownQueueCause),
         .fix = "see what its Workload waits for: kubectl describe workloads -n " + source.job->namespace_name});
  }

  // For a pod that the model would start, and of which the cluster has said nothing.
  [[nodiscard]] Cause FitsCause(PodId id, const Cause& model) const {
    DumpCause fits{.kind = "fits", .title = "the scheduler has yet to come to it, and ", .cause = model.message};
    if (const JobSeries& source = SourceOf(context_, id); !diagnosis_.at) {
      fits.title = "it is not in the dump yet, and ";
      if (source.job->has_controller) {
        fits.fix = fmt::format("if it stays so, see what keeps its owner from making it: kubectl describe -n {} {} {}",
                               source.job->namespace_name, source.job->kind, source.workload->name);
      }
    }
    fits.title += model.text;
    return CauseFromDump(fits);
  }

  [[nodiscard]] Cause KubeletCause(MessageId message) const {
    const PodStatus status = context_.journal.StatusOf({.message = message});
    return CauseFromDump({.kind = "container-error",
                          .title = fmt::format("it is bound, but does not start ({})", status.reason),
                          .cause = status.message,
                          .fix = std::string(context_.journal.AdviceFor(message))});
  }

  // The like pods of one gang are asked about once.
  const std::optional<Cause>& HeldBack(PodId id) {
    const Pod& pod = pods_[id];
    const std::string& gang = context_.catalog[context_.jobs[pod.job].series].job->gang.group;
    const bool is_shared = !gang.empty() && pod.state == PodState::kWaiting;
    const auto [known, is_new] = held_back_.try_emplace({pod.shape, pod.state, is_shared ? kNo<JobId> : pod.job, gang});
    if (!is_new) return known->second;
    const auto why = engine_.WhyHeldBack(id);
    if (!why) return known->second;
    const auto& [reason, message] = *why;
    if (reason == "GangUnschedulable" && engine_.policy().discipline->HasRoomFor(id)) {
      return known->second = Cause{.kind = "fits",
                                   .text = "the nodes have room for its gang",
                                   .message = "its whole gang fits",
                                   .would_start = true};
    }
    Cause cause = HeldBackCause(engine_, holders_, id, reason, message);
    // A pod that kube-scheduler has tried is past its queue.
    const DumpedStatus* const dumped = DumpedStatusOf(id);
    if (cause.kind != "queue" || dumped == nullptr || !IsSchedulerMessage(dumped->message)) {
      known->second = std::move(cause);
    }
    return known->second;
  }

  // What the cluster shows outranks the model.
  [[nodiscard]] Cause ClustersCause(PodId id, const WaitingPod& waiting) const {
    const std::string fix = Disagreement(*SourceOf(context_, id).workload, "").fix;
    if (waiting.message.empty()) {
      return CauseFromDump({.kind = "not-tried",
                            .title = "no scheduler has given a reason, and there is room",
                            .cause = waiting.model_message,
                            .fix = fix});
    }
    const std::string reason = MainReason(waiting.message, waiting.agrees ? waiting.model_message : "");
    const Topic topic = TopicOf(reason);
    return {.kind = std::string(topic.kind),
            .text = fmt::format("the cluster says: {}", WithoutNames(reason)),
            .advise = [=](CauseGroup& group) {
              // More nodes are no cure where the model sees room already.
              if (topic.kind != "full") group.fixes.push_back(Advice(std::string(topic.advice)));
              group.fixes.push_back(Advice(fix));
            }};
  }

  // Waiting is no cure for such a job, which keeps GPUs idle meanwhile.
  void NoteHalfStartedJob(PodId id, Cause& cause) const {
    const Job& job = context_.jobs[pods_[id].job];
    if (job.running == 0 || job.is_working() || cause.would_start) return;
    cause.text = "its job is half started, and " + cause.text;
    cause.advise = [this, id, &job, advise = std::move(cause.advise)](CauseGroup& group) {
      if (advise) advise(group);
      group.details.push_back(fmt::format("{} has {} of {} pods running, which do no work without the rest",
                                          context_.journal.NameOf(pods_[id].job), job.running, job.pods.size()));
      std::erase_if(group.fixes, [](const Suggestion& fix) { return fix.change.starts_with("wait"); });
      const bool is_greedy = context_.catalog[pods_[id].series].role->is_launcher && GpusOf(id) > GpuShare{};
      group.fixes.push_back(
          is_greedy ? Advice("take the GPUs off the launcher", "the job itself, if its launcher is also a worker")
                    : Advice("make room for the rest; or withdraw the job, and have a gang scheduler start it whole",
                             "the job itself, if it is withdrawn"));
    };
  }

  void AddQueues() {
    for (QueueUse& use : engine_.policy().discipline->Queues()) {
      const bool is_of_gpus = use.resource == "GPUs" || context_.catalog.GpusPerUnit(use.resource) > GpuShare{};
      // Volcano gives the jobs that name no queue to this one.
      const bool takes_the_rest = use.deserved && use.name == "default";
      const std::uint64_t waiting = waiting_in_[use.name] + (takes_the_rest ? waiting_in_[""] : 0);
      diagnosis_.queues.push_back({std::move(use), waiting, is_of_gpus});
    }
    for (const QuotaBook::Counter& counter : engine_.admission().use()) {
      const std::string namespace_name(counter.namespace_name);
      const std::string_view resource = ResourceOfQuotaKey(counter.key).value_or(counter.key);
      diagnosis_.queues.push_back({{.kind = "ResourceQuota",
                                    .name = fmt::format("{}/{}", namespace_name, counter.quota->name),
                                    .resource = std::string(counter.key),
                                    .used = static_cast<double>(counter.used.value),
                                    .quota = static_cast<double>(counter.hard.value)},
                                   refused_in_[namespace_name],
                                   context_.catalog.GpusPerUnit(resource) > GpuShare{}});
    }
  }

  Engine& engine_;
  const RunContext& context_;
  const Pods& pods_;
  ClusterDiagnosis diagnosis_;
  NodeSurvey survey_{engine_};
  DumpHolders holders_{engine_};
  std::set<const JobTemplate*> owners_ = QueuedJobsWithPods(context_.cluster.scenario());
  std::map<std::tuple<ShapeId, PodId, PodState>, Cause> by_shape_;
  std::map<std::tuple<ShapeId, PodState, JobId, std::string>, std::optional<Cause>> held_back_;
  std::map<std::pair<std::string, std::string>, std::size_t> groups_;
  std::vector<Cause> causes_;                                     // Of each group's example.
  std::map<std::string, std::uint64_t> waiting_in_, refused_in_;  // By queue, and by namespace.
};

ClusterDiagnosis DiagnoseAt(const Scenario& scenario, std::optional<SimTime> at, const RunOptions& options) {
  NullRecorder nowhere;
  Engine engine(scenario, options, nowhere);
  at ? engine.RunUntil(*at) : engine.TakeStock();
  ClusterDiagnosis diagnosis = Diagnoser(engine, at).Run();
  for (const std::string& text : IgnoredQueues(scenario, diagnosis.policy)) engine.context().journal.Warn(text);
  if (!engine.policy().warning.empty()) engine.context().journal.Warn(engine.policy().warning);
  diagnosis.warnings = engine.context().journal.warnings();
  RefuseGuesses(scenario, {.warnings = diagnosis.warnings});
  return diagnosis;
}

}  // namespace

ClusterDiagnosis Diagnose(const Scenario& scenario, std::optional<SimTime> at, const RunOptions& options) {
  if (!at && IsDump(scenario)) {
    RunOptions still = options;
    still.holds_still = true;
    return DiagnoseAt(scenario, at, still);
  }
  Scenario shorter = scenario;
  // Under rate limits, most pods would still be on their way at time 0, which says nothing of the cluster.
  if (!at) shorter.control_plane = ControlPlane::kIdeal;
  shorter.until = at.value_or(SimTime{}).since_start;
  ClusterDiagnosis diagnosis = DiagnoseAt(shorter, SimTime{*shorter.until}, options);
  diagnosis.has_more_to_come = !at && HasMoreToCome(scenario);
  return diagnosis;
}

}  // namespace fakefleet
