#include "sim/explain/job/shortfall.h"

#include <algorithm>

#include "sim/cluster/trial.h"
#include "sim/explain/scruples.h"

namespace fakefleet {
namespace {

using Standing = Holder::Standing;

Standing StandingOf(const Job& job, const Pods& pods) {
  if (job.stage == JobStage::kEnded) return Standing::kEnded;
  if (job.is_working()) return job.duration == kForever ? Standing::kWorkingForEver : Standing::kWorking;
  if (job.running == 0) return Standing::kIdle;
  const auto waits = [&](PodId pod) { return pod != kNo<PodId> && pods[pod].state == PodState::kWaiting; };
  return std::ranges::any_of(job.pods, waits) ? Standing::kHalfStarted : Standing::kIdle;
}

class Examiner {
 public:
  explicit Examiner(JobRun& run) : run_(run), context_(run.engine().context()), cluster_(context_.cluster) {}

  std::optional<JobTrouble> Run() {
    const std::vector<PodId> waiting = CountPods();
    if (waiting.empty()) return std::nullopt;
    trouble_.hold = run_.engine().policy().discipline->QueueHolding(waiting.front());
    Probe probe(cluster_);
    const std::optional<PodId> misfit = FitTogether(waiting, probe);
    const PodId example = misfit.value_or(waiting.front());
    trouble_.role = context_.catalog[cluster_.pods()[example].series].role;
    const PodStatus status = context_.journal.StatusOf({.message = cluster_.pods()[example].message});
    trouble_.reason = status.reason;
    trouble_.message = status.message;
    const JobSeries& series = *run_.series();
    trouble_.is_gang = series.group_size > 1 || series.job->gang.min_members > 1U;
    if (cluster_.pods()[example].state == PodState::kHeld) {
      trouble_.gated = example;
    } else if (misfit || trouble_.hold) {
      SurveyNodes(example);
    }
    if (trouble_.hold) SurveyQueue(*trouble_.hold);
    RankHolders();
    return std::move(trouble_);
  }

 private:
  const ShapePlugins& PluginsOf(PodId pod) { return run_.engine().framework().For(cluster_.pods()[pod].shape); }

  // Returns the waiting pods, the largest first.
  std::vector<PodId> CountPods() {
    Shortfall& shortfall = trouble_.shortfall;
    std::vector<PodId> waiting;
    for (const PodId id : cluster_.pods().ids()) {
      const Pod& pod = cluster_.pods()[id];
      if (pod.state == PodState::kGone || !run_.IsOurs(context_.jobs[pod.job])) continue;
      if (pod.node == kNo<NodeId>) {
        waiting.push_back(id);
      } else {
        ++shortfall.placed;
      }
    }
    std::ranges::sort(waiting, {}, [&](PodId id) {
      const Pod& pod = cluster_.pods()[id];
      return std::pair(-context_.catalog[pod.series].gpus.value, pod.serial);
    });
    shortfall.waiting = static_cast<std::uint32_t>(waiting.size());
    const std::uint32_t all = shortfall.placed + shortfall.waiting;
    const std::uint32_t minimum = std::min(all, run_.series()->job->gang.min_members.value_or(all));
    shortfall.needed = minimum > shortfall.placed ? minimum - shortfall.placed : shortfall.waiting;
    return waiting;
  }

  // Puts each pod on the first node that takes it. Returns the first pod that none takes.
  std::optional<PodId> FitTogether(std::span<const PodId> waiting, Probe& probe) {
    std::optional<PodId> misfit;
    std::map<ShapeId, std::size_t> full_below;  // Where neighbours do not count, a node that refused will again.
    for (const PodId id : waiting) {
      const Pod& pod = cluster_.pods()[id];
      const ShapePlugins& plugins = PluginsOf(id);
      std::size_t& node = full_below[pod.shape];
      if (plugins.waits_for_pods() || pod.only_node != kNo<NodeId>) node = 0;
      const std::size_t nodes = pod.state == PodState::kHeld ? 0 : cluster_.nodes().size();
      while (node < nodes && plugins.Filter(IdAt<NodeId>(node), id) != Verdict::kFeasible) ++node;
      if (node < nodes) {
        probe.Place(id, IdAt<NodeId>(node));
        ++trouble_.shortfall.fit_now;
      } else if (!misfit) {
        misfit = id;
      }
    }
    return misfit;
  }

  void SurveyNodes(PodId pod) {
    std::set<std::string> lacks;
    for (const NodeId node : cluster_.nodes().ids()) {
      std::vector<ResourceId> shortages;
      const Verdict verdict = PluginsOf(pod).Filter(node, pod, &shortages);
      const NodeGroup& group = cluster_.nodes().KindOf(node).machine->group();
      const bool suits = PluginsOf(pod).facts().Of(node).verdict == Verdict::kFeasible && verdict != Verdict::kTooSmall;
      if (suits && group.is_pool) trouble_.pools.insert(group.name);
      if (verdict != Verdict::kShortOfResources) continue;
      for (const ResourceId resource : shortages) lacks.insert(cluster_.resources().Name(resource));
      // Where GPUs are short, pods that take only a little cpu are beside the point.
      const auto is_gpu = [&](ResourceId resource) { return context_.catalog.IsGpu(resource); };
      if (std::ranges::any_of(shortages, is_gpu)) std::erase_if(shortages, std::not_fn(is_gpu));
      cluster_.ForEachPodOn(node, [&](PodId other) {
        const auto takes = [&](ResourceId resource) { return cluster_.ShapeOf(other).Booked(resource) > Amount{}; };
        if (std::ranges::any_of(shortages, takes)) NoteHolder(other);
      });
    }
    trouble_.shortfall.lacks.assign(lacks.begin(), lacks.end());
  }

  // The queue comes before the nodes, so it is what binds even if they are full too.
  void SurveyQueue(const QueueHold& hold) {
    std::set<std::string> lacks;
    for (const QueueHold::Lack& lack : hold.lacks) lacks.insert(lack.resource);
    trouble_.shortfall.lacks.assign(lacks.begin(), lacks.end());
    trouble_.shortfall.queue = hold.kind + " " + hold.name;
    holders_.clear();
    for (const PodId pod : hold.holders) NoteHolder(pod);
  }

  void NoteHolder(PodId id) {
    const Pod& pod = cluster_.pods()[id];
    const Job& job = context_.jobs[pod.job];
    if (run_.IsOurs(job)) return;
    Holder& holder = holders_[job.parent == kNo<JobId> ? pod.job : job.parent];
    if (holder.pods++ == 0) holder.standing = StandingOf(job, cluster_.pods());
    holder.gpus += Cards(context_.catalog[pod.series].gpus);
    if (const Workload* workload = context_.catalog[job.series].workload;
        !workload->copies && !ServesItsNode(context_, id)) {
      trouble_.stoppable[context_.journal.NameOf(pod.job)] = workload;
    }
    if (holder.standing == Standing::kEnded) trouble_.keepers.insert(context_.catalog[job.series].job);
  }

  void RankHolders() {
    Shortfall& shortfall = trouble_.shortfall;
    for (auto& [job, holder] : holders_) {
      holder.job = context_.journal.NameOf(job);
      shortfall.holders.push_back(std::move(holder));
    }
    std::ranges::sort(shortfall.holders, {},
                      [](const Holder& each) { return std::pair(-each.gpus, std::string_view(each.job)); });
    const auto any = [&](Standing standing) {
      return std::ranges::count(shortfall.holders, standing, &Holder::standing) > 0;
    };
    shortfall.is_deadlocked = HoldsNodesInVain() && any(Standing::kHalfStarted) && !any(Standing::kWorking);
  }

  // A launcher that only waits for its workers blocks nobody.
  [[nodiscard]] bool HoldsNodesInVain() const {
    bool holds = false;
    for (const PodId id : cluster_.pods().ids()) {
      const Pod& pod = cluster_.pods()[id];
      if (pod.state != PodState::kRunning || !run_.IsOurs(context_.jobs[pod.job])) continue;
      const PodSeries& series = context_.catalog[pod.series];
      holds |= series.gpus > GpuShare{} || !series.role->is_launcher;
    }
    return holds && run_.series()->job->pods_work_together();
  }

  JobRun& run_;
  const RunContext& context_;
  Cluster& cluster_;
  JobTrouble trouble_;
  std::map<JobId, Holder> holders_;
};

}  // namespace

std::optional<JobTrouble> ExamineJob(JobRun& run) { return Examiner(run).Run(); }

}  // namespace fakefleet
