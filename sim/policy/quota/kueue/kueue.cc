#include "sim/policy/quota/kueue/kueue.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/policy/gangs/gang_discipline.h"
#include "sim/policy/gangs/gang_lines.h"
#include "sim/policy/preemption_loops.h"
#include "sim/policy/quota/kueue/cycles.h"
#include "sim/policy/quota/kueue/messages.h"
#include "sim/policy/quota/kueue/pending_workloads.h"
#include "sim/policy/quota/kueue/topology_fit.h"

namespace fakefleet {
namespace kueue {
namespace {

class Kueue : public GangDiscipline {
 public:
  Kueue(const PolicyContext& context, Placement& placement)
      : GangDiscipline(context, placement, {.joins_members = true}),
        books_(context.cluster.scenario()),
        flavors_(context),
        admissions_(books_),
        waiting_(context, books_, flavors_, admissions_),
        contenders_(books_, waiting_, admissions_, context.verify),
        ready_(gangs()),
        too_large_(gangs()) {}

  std::vector<std::string> Warnings() override {
    std::vector<std::string> warnings = GangDiscipline::Warnings();
    std::vector<GangId> refused;
    for (const GangId id : gangs().ids()) {
      if (gangs()[id].shape != kNo<GangShapeId> && !Refusal(id).empty()) refused.push_back(id);
    }
    if (!refused.empty()) {
      const GangId first = std::ranges::min(refused, {}, [this](GangId id) { return gangs()[id].arrival; });
      warnings.push_back(fmt::format("{} {} never be admitted; {}: {}", refused.size(),
                                     refused.size() == 1 ? "job can" : "jobs can", gangs().NameOf(first),
                                     Refusal(first)));
    }
    const auto& own = context().cluster.scenario().queues;
    if (own && std::ranges::any_of(own->queues, [](const QueueQuota& queue) { return queue.weight.has_value(); })) {
      warnings.emplace_back("kueue ignores the weight of a queue, since fair sharing is not modelled");
    }
    return warnings;
  }

  std::optional<QueueHold> QueueHolding(PodId pod) override {
    const auto why = WhyWaiting(pod);
    if (!why || why->first.starts_with("Gang") || why->first == "WaitingForTopology") return std::nullopt;
    const GangId id = gangs().GangOf(pod);
    const Entry& entry = entries_[id];
    if (!entry.route->problem.empty()) return QueueHold{.kind = "queue", .name = gangs().TemplateOf(id).queue};
    QueueBooks& queue = books_[entry.standing.queue];
    const bool is_behind = why->first == "BehindInQueue";
    const GangId first = is_behind ? waiting_.HeadOf(entry.standing.queue) : id;
    const std::vector<Option> options = flavors_.ShortOfQuota(queue, gangs()[first].waiting);
    QueueHold hold = DescribeHold(queue, options);
    if (is_behind) hold.limit = QueueHold::Limit::kOrder;
    for (const GangId other : gangs().ids()) {
      if (gangs()[other].empty() || !HoldsAny(other, options, entry.standing.queue)) continue;
      hold.holders.insert(hold.holders.end(), gangs()[other].placed.begin(), gangs()[other].placed.end());
      hold.holders.insert(hold.holders.end(), gangs()[other].waiting.begin(), gangs()[other].waiting.end());
    }
    return hold;
  }

 private:
  struct Entry {
    const QuotaBooks::Route* route = nullptr;
    Standing standing;
    bool is_admitted = false;
    Line* line = nullptr;               // While it waits for quota.
    std::vector<FlavorBooks*> flavors;  // Those that its pods were last given.
  };

  void OnOpened(GangId id) override {
    const Gang& gang = gangs()[id];
    const JobTemplate& job = gangs().TemplateOf(id);
    std::unique_ptr<QuotaBooks::Route>& route = routes_.Reach(gang.series);
    if (!route) route = std::make_unique<QuotaBooks::Route>(books_.RouteOf(job));
    entries_.Reach(id) = {
        .route = route.get(),
        .standing = {.queue = route->queue.value_or(0),
                     .priority = job.kueue ? job.kueue->priority.value_or(gang.priority) : gang.priority,
                     .arrival = gang.arrival}};
    if (route->queue && admissions_.Expect(entries_[id].standing)) {
      for (const std::size_t queue : books_.MembersOf(books_[*route->queue].cohort)) contenders_.Touch(queue);
    }
  }

  void OnClosed(GangId id) override {
    if (entries_[id].is_admitted) Release(id);
  }

  // A job that runs without having been admitted here comes from a dump.
  void OnRunning(GangId id) override {
    Entry& entry = entries_[id];
    if (!entry.route->queue) return;
    if (!entry.is_admitted) {
      entry.flavors = flavors_.InUseBy(books_[entry.standing.queue], gangs()[id].placed);
      entry.is_admitted = true;
      admissions_.Add(id, entry.standing);
    }
    Recharge(id);
  }

  void Enqueue(GangId id) override {
    Entry& entry = entries_[id];
    const Gang& gang = gangs()[id];
    if (entry.is_admitted) Recharge(id);
    const bool lacks_tolerations = LacksTolerations(id);
    if (lacks_tolerations || (entry.is_admitted && !HasItsFlavors(id))) newcomers_.push_back(id);
    if (!IsGated(id)) {
      ready_.Insert(id, -std::int64_t{entry.standing.priority});
    } else if (!Refusal(id).empty() && !KeepsItsPlace(id)) {
      return;
    } else if (IsTraceRow(id) && !lacks_tolerations && room().NeverFits(gang.shape)) {
      too_large_.Insert(id, 0);
    } else {
      entry.line = &waiting_.LineFor(entry.standing, gang.waiting);
      waiting_.Insert(*entry.line, entry.standing, id);
      contenders_.Stir(entry.standing.queue);
    }
  }

  // A row that is too large for this cluster is left aside, or one such would spoil the whole trace.
  [[nodiscard]] bool IsTraceRow(GangId id) const {
    return context().catalog[gangs()[id].series].workload->trace != nullptr;
  }

  // Whether it stands in its queue even though it can never be admitted.
  [[nodiscard]] bool KeepsItsPlace(GangId id) {
    const Entry& entry = entries_[id];
    return entry.route->problem.empty() && books_[entry.standing.queue].spec->strict_fifo && !IsTraceRow(id);
  }

  void Dequeue(GangId id) override {
    Entry& entry = entries_[id];
    ready_.Erase(id);
    too_large_.Erase(id);
    if (entry.line == nullptr) return;
    waiting_.Erase(*std::exchange(entry.line, nullptr), entry.standing);
    contenders_.Stir(entry.standing.queue);
  }

  void Decide() override {
    ++round_;
    for (const GangId id : std::exchange(newcomers_, {})) {
      if (entries_[id].is_admitted) {
        GiveFlavors(id);
      } else if (LacksTolerations(id)) {
        Reshape(id, [&](PodId pod) { return flavors_.ShapeWhileGated(pod, entries_[id].route->tolerant_flavors); });
      }
    }
    too_large_.Walk([this](GangShapeId shape) { return !room().NeverFits(shape); },
                    [this](GangId id) {
                      Refile(id);
                      return Then::kNext;
                    });
    for (const std::size_t queue : std::exchange(short_of_room_, {})) contenders_.Stir(queue);
    do {
      while (contenders_.IsStirred()) {
        contenders_.Cycle(round_, [this](std::size_t queue, Line& line, GangId id) { TakeTurn(queue, line, id); });
      }
      ready_.Walk([this](GangShapeId shape) { return !room().IsBlocked(shape); },
                  [this](GangId id) {
                    if (TopologyOf(id) == nullptr) return TryStart(id) ? Then::kNext : Then::kSkipLine;
                    StartInTopology(id);
                    return Then::kNext;
                  });
    } while (contenders_.IsStirred());
  }

  void TakeTurn(std::size_t queue, Line& line, GangId id) {
    contenders_.Stir(queue);
    // An earlier head may have taken its quota, or evicted a job that now stands before it.
    const std::optional<Nomination> still = waiting_.Assess(queue, line, round_);
    if (still && still->gang == id) Admit(*still);
  }

  void Admit(const Nomination& nomination) {
    const GangId id = nomination.gang;
    entries_[id].flavors.clear();
    for (const Option* option : nomination.options) entries_[id].flavors.push_back(option->books);
    GiveFlavors(id);
    if (entries_[id].line == nullptr) return;  // The flavor's nodes are too few for it.
    if (TopologyOf(id) != nullptr && !HasRoomInTopology(id, nomination.victims)) {
      for (Option* option : nomination.options) {
        if (!option->books->flavor->topology.empty()) option->passed_over_in = round_;
      }
      short_of_room_.insert(nomination.standing.queue);
      return;
    }
    if (!nomination.victims.empty() && loops_.IsGoingInCircles(id, now())) {
      for (Option* option : nomination.options) option->passed_over_in = round_;
      short_of_room_.insert(nomination.standing.queue);
      return;
    }
    for (const GangId victim : nomination.victims) Preempt(victim, id);
    entries_[id].is_admitted = true;
    admissions_.Add(id, nomination.standing);
    Refile(id);
    if (TopologyOf(id) != nullptr) StartInTopology(id);
  }

  void Preempt(GangId victim, GangId preemptor) {
    const std::size_t queue = entries_[preemptor].standing.queue;
    const bool is_own = entries_[victim].standing.queue == queue;
    contenders_.BeforeChanging(entries_[victim].standing.queue);
    Release(victim);
    Requeue(victim, fmt::format("Preempted for {} of {}, {}", gangs().NameOf(preemptor), NameOf(books_[queue]),
                                is_own ? "which goes before it" : "which takes back borrowed quota"));
    if (!gangs()[victim].empty()) Refile(victim);
  }

  void Release(GangId id) {
    entries_[id].is_admitted = false;
    admissions_.Remove(id);
    contenders_.StirCohort(entries_[id].standing.queue);
  }

  // It holds quota for the pods that it has, so a Job gives some back as its last pods end.
  void Recharge(GangId id) {
    const Gang& gang = gangs()[id];
    pods_.assign(gang.waiting.begin(), gang.waiting.end());
    pods_.insert(pods_.end(), gang.placed.begin(), gang.placed.end());
    charges_.clear();
    for (FlavorBooks* const books : entries_[id].flavors) flavors_.AddCharges(*books, pods_, charges_);
    contenders_.Touch(entries_[id].standing.queue);
    if (admissions_.Recharge(id, charges_)) contenders_.StirCohort(entries_[id].standing.queue);
  }

  void Refile(GangId id) {
    Dequeue(id);
    if (gangs()[id].shape != kNo<GangShapeId>) Enqueue(id);
  }

  bool HasItsFlavors(GangId id) {
    return std::ranges::all_of(gangs()[id].waiting, [&](PodId pod) {
      return context().cluster.pods()[pod].shape == flavors_.ShapeIn(pod, entries_[id].flavors);
    });
  }

  // Until it has its flavors, a job is lent the tolerations that they might bring. So neither its message, nor the
  // ledger, nor `explain` blames a taint that will not be in its way.
  bool LacksTolerations(GangId id) {
    const Entry& entry = entries_[id];
    if (entry.route->tolerant_flavors.empty() || !IsGated(id)) return false;
    if (!entry.flavors.empty() && HasItsFlavors(id)) return false;
    return std::ranges::any_of(gangs()[id].waiting, [&](PodId pod) {
      return context().cluster.pods()[pod].shape != flavors_.ShapeWhileGated(pod, entry.route->tolerant_flavors);
    });
  }

  void GiveFlavors(GangId id) {
    if (!HasItsFlavors(id)) Reshape(id, [&](PodId pod) { return flavors_.ShapeIn(pod, entries_[id].flavors); });
  }

  void Reshape(GangId id, const auto& shape_of) {
    for (const PodId pod : std::vector(gangs()[id].waiting)) {
      context().cluster.pods()[pod].shape = shape_of(pod);
      NoteMoved(pod);
    }
    Settle();
  }

  Placement& PlacementOf(GangId id) override {
    Placement* const topology = TopologyOf(id);
    return topology != nullptr ? *topology : GangDiscipline::PlacementOf(id);
  }

  // Null unless it has a topology-aware flavor.
  Placement* TopologyOf(GangId id) {
    for (const FlavorBooks* const books : entries_[id].flavors) {
      if (books->flavor->topology.empty()) continue;
      std::unique_ptr<Placement>& fit = topologies_[books->flavor];
      if (!fit) fit = MakeTopologyFit(context(), *books->flavor);
      return fit.get();
    }
    return nullptr;
  }

  bool HasRoomInTopology(GangId id, std::span<const GangId> victims) {
    Trial trial(context().cluster);
    for (const GangId victim : victims) Evict(victim, trial);
    return TryPlace(id, trial);
  }

  void StartInTopology(GangId id) {
    Trial trial(context().cluster);
    if (!TryPlace(id, trial)) return;
    trial.Commit();
    Start(id);
  }

  [[nodiscard]] bool IsGated(GangId id) const {
    const Entry& entry = entries_[id];
    return !entry.is_admitted && (entry.route->queue || !entry.route->problem.empty());
  }

  // Why a waiting gang can never be admitted; empty if it can.
  std::string Refusal(GangId id) {
    const Entry& entry = entries_[id];
    if (!IsGated(id)) return {};
    if (!entry.route->problem.empty()) return entry.route->problem;
    const std::string& problem = waiting_.LineFor(entry.standing, gangs()[id].waiting).options.problem;
    return problem.empty() ? "" : fmt::format("{} cannot take it: {}", NameOf(books_[entry.standing.queue]), problem);
  }

  std::optional<std::pair<std::string, std::string>> WhyHeldBack(GangId id) override {
    if (std::string refusal = Refusal(id); !refusal.empty()) return std::pair("Inadmissible", std::move(refusal));
    const Entry& entry = entries_[id];
    if (entry.line == nullptr) return std::nullopt;
    const QueueBooks& queue = books_[entry.standing.queue];
    if (std::string shortage = DescribeShortage(queue, entry.line->options); !shortage.empty()) {
      return std::pair("WaitingForQuota", std::move(shortage));
    }
    if (const GangId head = waiting_.HeadOf(entry.standing.queue); queue.spec->strict_fifo && head != id) {
      return std::pair("BehindInQueue",
                       fmt::format("{} is StrictFIFO, and {} is at its head", NameOf(queue), gangs().NameOf(head)));
    }
    return std::pair("WaitingForTopology",
                     fmt::format("{} has quota for it, but no domain of the Topology has room for its {} pods",
                                 NameOf(queue), gangs()[id].waiting.size()));
  }

  std::optional<Blocker> BlockerOf(GangId id) override {
    const Entry& entry = entries_[id];
    if (entry.line == nullptr || !entry.line->options.problem.empty()) return std::nullopt;
    QueueBooks& queue = books_[entry.standing.queue];
    if (const GangId head = waiting_.HeadOf(entry.standing.queue); queue.spec->strict_fifo && head != id) {
      if (!IsOver() && Refusal(head).empty()) return std::nullopt;
      return Blocker{
          head, fmt::format("it is never admitted, and stays at the head of {}, which is StrictFIFO", NameOf(queue))};
    }
    if (!IsOver()) return std::nullopt;
    const std::vector<Option> lacking = flavors_.ShortOfQuota(queue, gangs()[id].waiting);
    std::optional<Blocker> blocker;
    ready_.Walk([](GangShapeId) { return true; },
                [&](GangId other) {
                  if (!HoldsAny(other, lacking, entry.standing.queue)) return Then::kNext;
                  blocker = {other,
                             fmt::format("it keeps the quota that {} admitted it with, but the nodes cannot take it",
                                         NameOf(books_[entries_[other].standing.queue]))};
                  return Then::kStop;
                });
    return blocker;
  }

  // Whether the gang has quota that a job of that queue lacks.
  bool HoldsAny(GangId id, std::span<const Option> lacking, std::size_t queue) {
    const bool only_borrowed = entries_[id].standing.queue != queue;
    return entries_[id].is_admitted && std::ranges::any_of(lacking, [&](const Option& option) {
             return admissions_.Holds(id, option.charges, only_borrowed);
           });
  }

  QuotaBooks books_;
  Flavors flavors_;
  Admissions admissions_;
  WaitingJobs waiting_;
  Contenders contenders_;
  GangLines<std::int64_t> ready_;  // Admitted or not gated: they wait only for nodes.
  GangLines<int> too_large_;       // Trace rows, for the nodes as they are. They get no quota.
  IdVector<GangId, Entry> entries_;
  IdVector<JobSeriesId, std::unique_ptr<QuotaBooks::Route>> routes_;
  std::map<const ResourceFlavor*, std::unique_ptr<Placement>> topologies_;
  std::vector<GangId> newcomers_;        // Gangs with new pods, which still lack their flavors or tolerations.
  std::set<std::size_t> short_of_room_;  // Queues with a job that waits for a topology domain, or goes in circles.
  PreemptionLoops<GangId> loops_;
  std::uint64_t round_ = 0;
  std::vector<PodId> pods_;
  Charges charges_;
};

}  // namespace
}  // namespace kueue

std::unique_ptr<Discipline> MakeKueue(const PolicyContext& context, Placement& placement) {
  return std::make_unique<kueue::Kueue>(context, placement);
}

}  // namespace fakefleet
