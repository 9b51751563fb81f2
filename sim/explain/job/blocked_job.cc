#include "sim/explain/job/blocked_job.h"

#include <algorithm>

#include "sim/cluster/trial.h"
#include "sim/explain/off_limits.h"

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
  Examiner(Engine& engine, JobKey job) : engine_(engine), job_(job), blocked_{.series = &context_.catalog[job.first]} {}

  std::optional<BlockedJob> Run() {
    const std::vector<PodId> waiting = CountPods();
    blocked_.refused = engine_.Refused();
    std::erase_if(blocked_.refused, [&](const RefusedPods& pods) { return KeyOf(context_.jobs[pods.job]) != job_; });
    if (!blocked_.refused.empty()) {
      SurveyRefusal();
      return std::move(blocked_);
    }
    if (waiting.empty()) return std::nullopt;
    blocked_.hold = engine_.policy().discipline->QueueHolding(waiting.front());
    PodId example{};
    cluster_.copy_names().WithoutNaming(waiting.front(), [&] { example = SurveyWithPodsPlaced(waiting); });
    blocked_.role = context_.catalog[cluster_.pods()[example].series].role;
    std::tie(blocked_.reason, blocked_.message) = engine_.WhyPending(example);
    if (blocked_.hold) SurveyQueue(*blocked_.hold);
    RankHolders();
    return std::move(blocked_);
  }

 private:
  const ShapePlugins& PluginsOf(PodId pod) { return engine_.framework().For(cluster_.pods()[pod].shape); }

  // Returns the waiting pods, the largest first.
  std::vector<PodId> CountPods() {
    Shortfall& shortfall = blocked_.shortfall;
    std::vector<PodId> waiting;
    for (const PodId id : cluster_.pods().ids()) {
      const Pod& pod = cluster_.pods()[id];
      if (pod.state == PodState::kGone || KeyOf(context_.jobs[pod.job]) != job_) continue;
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
    const std::uint32_t minimum = std::min(all, blocked_.series->job->gang.min_members.value_or(all));
    shortfall.needed = minimum > shortfall.placed ? minimum - shortfall.placed : shortfall.waiting;
    return waiting;
  }

  // Puts each pod on the first node that takes it, and looks at what keeps out the first that none takes. Returns that
  // pod, or else the first.
  PodId SurveyWithPodsPlaced(std::span<const PodId> waiting) {
    Probe probe(cluster_);
    std::optional<PodId> left_out;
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
        ++blocked_.shortfall.fit_now;
      } else if (!left_out) {
        left_out = id;
      }
    }
    const PodId example = left_out.value_or(waiting.front());
    if (cluster_.pods()[example].state == PodState::kHeld) {
      blocked_.gated = example;
    } else if (left_out || blocked_.hold) {
      SurveyNodes(example);
    }
    return example;
  }

  void SurveyNodes(PodId pod) {
    std::set<std::string> lacks;
    for (const NodeId node : cluster_.nodes().ids()) {
      std::vector<ResourceId> shortages;
      const Verdict verdict = PluginsOf(pod).Filter(node, pod, &shortages);
      const NodeGroup& group = cluster_.nodes().KindOf(node).machine->group();
      const bool suits = PluginsOf(pod).facts().Of(node).verdict == Verdict::kFeasible && verdict != kTooSmall;
      if (suits && group.is_pool) blocked_.pools.insert(group.name);
      if (verdict != kShortOfResources) continue;
      for (const ResourceId resource : shortages) lacks.insert(cluster_.resources().Name(resource));
      // Where GPUs are short, pods that take only a little cpu are beside the point.
      const auto is_gpu = [&](ResourceId resource) { return context_.catalog.IsGpu(resource); };
      if (std::ranges::any_of(shortages, is_gpu)) std::erase_if(shortages, std::not_fn(is_gpu));
      cluster_.ForEachPodOn(node, [&](PodId other) {
        const auto takes = [&](ResourceId resource) { return cluster_.ShapeOf(other).Booked(resource) > Amount{}; };
        if (std::ranges::any_of(shortages, takes)) NoteHolder(other);
      });
    }
    blocked_.shortfall.lacks.assign(lacks.begin(), lacks.end());
  }

  void SurveyRefusal() {
    const RefusedPods& first = blocked_.refused.front();
    for (const RefusedPods& pods : blocked_.refused) {
      blocked_.shortfall.refused += static_cast<std::uint32_t>(pods.replicas.size());
    }
    blocked_.role = first.role;
    blocked_.message = first.message;
    blocked_.hold = HoldOfQuota(engine_.admission(), blocked_.refused);
    if (!blocked_.hold) return;
    SurveyQueue(*blocked_.hold);
    RankHolders();
    const ShapePlugins& plugins = engine_.framework().For(context_.catalog[first.series].shape);
    for (const NodeId node : cluster_.nodes().ids()) {
      const NodeGroup& group = cluster_.nodes().KindOf(node).machine->group();
      if (group.is_pool && plugins.facts().Of(node).verdict == Verdict::kFeasible) blocked_.pools.insert(group.name);
    }
  }

  // The queue comes before the nodes, so it is what binds even if they are full too.
  void SurveyQueue(const QueueHold& hold) {
    std::set<std::string> lacks;
    for (const QueueHold::Lack& lack : hold.lacks) lacks.insert(lack.resource);
    blocked_.shortfall.lacks.assign(lacks.begin(), lacks.end());
    blocked_.shortfall.queue = hold.kind + " " + hold.name;
    holders_.clear();
    for (const PodId pod : hold.holders) NoteHolder(pod);
  }

  void NoteHolder(PodId id) {
    const Pod& pod = cluster_.pods()[id];
    const Job& job = context_.jobs[pod.job];
    if (KeyOf(job) == job_) return;
    Holder& holder = holders_[job.parent == kNo<JobId> ? pod.job : job.parent];
    if (holder.pods++ == 0) holder.standing = StandingOf(job, cluster_.pods());
    holder.gpus += Cards(context_.catalog[pod.series].gpus);
    if (const Workload* workload = context_.catalog[job.series].workload;
        !workload->copies && !ServesItsNode(context_, id) &&
        cluster_.budgets().AllowEviction({job.pods.begin(), job.pods.end()})) {
      blocked_.stoppable[context_.journal.NameOf(pod.job)] = workload;
    }
    if (holder.standing == Standing::kEnded) blocked_.ended.insert(context_.catalog[job.series].job);
  }

  void RankHolders() {
    Shortfall& shortfall = blocked_.shortfall;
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
      if (pod.state != PodState::kRunning || KeyOf(context_.jobs[pod.job]) != job_) continue;
      const PodSeries& series = context_.catalog[pod.series];
      holds |= series.gpus > GpuShare{} || !series.role->is_launcher;
    }
    return holds && blocked_.series->job->pods_work_together();
  }

  Engine& engine_;
  const RunContext& context_ = engine_.context();
  Cluster& cluster_ = context_.cluster;
  JobKey job_;
  BlockedJob blocked_;
  std::map<JobId, Holder> holders_;
};

}  // namespace

std::optional<BlockedJob> ExamineJob(Engine& engine, JobKey job) { return Examiner(engine, job).Run(); }

}  // namespace fakefleet
