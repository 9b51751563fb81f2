#include <limits>

#include "sim/policy/disciplines/disciplines.h"
#include "sim/policy/disciplines/orders/displacing_discipline.h"

namespace fakefleet {
namespace {

double Ticks(Duration span) { return static_cast<double>(span.count()); }

// Tiresias sorts its previous order stably, so of two equal keys the one that was less a moment ago comes first. That
// is the one that fell more slowly, and an arrival comes last. Tiers and ties say the same without any sorting.
//
// Lost work only moves a displaced gang further back, so the first in the order always gets on.
class ShortestFirst : public DisplacingDiscipline {
 public:
  ShortestFirst(const PolicyContext& context, Placement& placement, bool counts_gpus)
      : DisplacingDiscipline(context, placement), counts_gpus_(counts_gpus) {}

 private:
  struct Past {
    SimTime changed{};  // When it arrived, or was last started or displaced.
    bool is_new = true;
    std::int64_t tie = 0;
  };

  [[nodiscard]] double WeightOf(GangId id) const { return counts_gpus_ ? Cards(gangs()[id].gpus()) : 1; }
  [[nodiscard]] double KeyOf(GangId id) const {
    const Duration remaining = JobOf(id).Remaining(now());
    return remaining == kForever ? std::numeric_limits<double>::infinity() : Ticks(remaining) * WeightOf(id);
  }

  void OnOpened(GangId id) override {
    DisplacingDiscipline::OnOpened(id);
    pasts_.Reach(id) = {.changed = now()};
  }

  [[nodiscard]] Rank WaitingRank(GangId id) const override {
    const Past& past = pasts_[id];
    return {.key = KeyOf(id), .tier = 2 * Ticks(past.changed.since_start) + (past.is_new ? 1 : 0), .tie = past.tie};
  }

  [[nodiscard]] Trend RunningTrend(GangId id) const override {
    const Job& job = JobOf(id);
    const double rate = job.is_working() && job.duration != kForever ? WeightOf(id) * job.progress.speed : 0;
    return {.rank = {.key = KeyOf(id), .tier = rate, .tie = pasts_[id].tie}, .rate = rate};
  }

  // Gangs whose keys stand still would take turns without end if the waiting one won their ties.
  [[nodiscard]] bool Outranks(GangId waiting, const Rank& running) const override {
    const double key = KeyOf(waiting);
    if (key != running.key) return key < running.key;
    return running.tier > 0 && pasts_[waiting].changed < now() && last_hand_out_ < now();
  }

  void Rearrange(std::span<const GangId> starting, std::span<const GangId> displaced) override {
    last_hand_out_ = now();
    front_ -= std::ssize(starting);
    std::int64_t at_front = front_;
    for (const GangId id : starting) {
      const bool arrives = pasts_[id].is_new && pasts_[id].changed == now();
      pasts_[id] = {.changed = now(), .is_new = false, .tie = arrives ? ++back_ : at_front++};
    }
    for (const GangId id : displaced) pasts_[id] = {.changed = now(), .is_new = false, .tie = ++back_};
  }

  bool counts_gpus_;
  IdVector<GangId, Past> pasts_;
  std::int64_t front_ = 0, back_ = 0;
  SimTime last_hand_out_{};
};

}  // namespace

std::unique_ptr<Discipline> MakeSrtf(const PolicyContext& context, Placement& placement) {
  return std::make_unique<ShortestFirst>(context, placement, /*counts_gpus=*/false);
}

std::unique_ptr<Discipline> MakeSrsf(const PolicyContext& context, Placement& placement) {
  return std::make_unique<ShortestFirst>(context, placement, /*counts_gpus=*/true);
}

}  // namespace fakefleet
