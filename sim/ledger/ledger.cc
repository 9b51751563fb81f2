#include "sim/ledger/ledger.h"

#include <algorithm>

#include "models/core/check.h"

namespace fakefleet {

Ledger::Ledger(SimTime warm)
    : warm_(warm),
      series_({"gpus", "gpus_allocated", "gpus_working", "gpus_waiting", "pods_pending", "pods_running"}) {}

std::array<double, 6> Ledger::Sampled() const {
  constexpr double kPerPart = 1 / static_cast<double>(kWholeCard.value);
  const auto cards = [](GpuShare share) { return static_cast<double>(share.value) * kPerPart; };
  return {cards(levels_.gpus),
          cards(levels_.gpus_allocated),
          cards(levels_.gpus_working),
          cards(levels_.wanted.all),
          static_cast<double>(levels_.pods_pending),
          static_cast<double>(levels_.pods_running)};
}

void Ledger::Account(SimTime now) {
  const Duration counted = Counted(accounted_, now);
  total_ += levels_.gpus * counted;
  allocated_ += levels_.gpus_allocated * counted;
  worked_ += levels_.gpus_working * counted;
  const UnworkedGpus unworked = levels_.Unworked();
  held_ += unworked.held * counted;
  down_ += unworked.down * counted;
  policy_ += unworked.policy * counted;
  stranded_ += unworked.stranded * counted;
  fragmented_ += unworked.fragmented * counted;
  no_demand_ += unworked.no_demand * counted;
  series_.Extend(now, Sampled());
  accounted_ = now;
}

void Ledger::Audit() const {
  Check(std::min({useful_, slowdown_, lost_, held_, down_, policy_, stranded_, fragmented_, no_demand_}) >= 0,
        "no account of the ledger is negative");
  Check(worked_ <= allocated_ && allocated_ <= total_, "no share of the GPU time is above 1");
  Check(std::min({levels_.gpus_working, levels_.gpus_assumed, levels_.gpus_down}) >= GpuShare{},
        "no level of the ledger is negative");
  Check(levels_.gpus_working <= levels_.gpus_allocated && levels_.gpus_allocated + levels_.gpus_down <= levels_.gpus,
        "no share of the GPUs is above 1");
}

void Ledger::Report(Metrics& metrics, Recorder& recorder) const {
  Check(useful_ + slowdown_ + lost_ == worked_, "all time spent working is useful, slowdown or lost");
  metrics[Metric::kGpus] = Cards(levels_.gpus);
  metrics[Metric::kPodsPending] = static_cast<double>(levels_.pods_pending);
  metrics[Metric::kPodsRunning] = static_cast<double>(levels_.pods_running);
  const std::optional<double> at_end = Ratio(Cards(levels_.gpus_allocated), Cards(levels_.gpus));
  metrics[Metric::kGpuAllocationFinal] = at_end;
  series_.Write(recorder, Sampled());
  if (warm_ > SimTime{} && accounted_ <= warm_) return;
  metrics[Metric::kGpuAllocation] = total_ == 0 ? at_end : GpuHours(allocated_) / GpuHours(total_);
  for (const auto& [metric, time] : {std::pair{Metric::kGpuHoursTotal, total_},
                                     {Metric::kGpuHoursUseful, useful_},
                                     {Metric::kGpuHoursSlowdown, slowdown_},
                                     {Metric::kGpuHoursLost, lost_},
                                     {Metric::kGpuHoursHeld, held_},
                                     {Metric::kGpuHoursDown, down_},
                                     {Metric::kGpuHoursPolicy, policy_},
                                     {Metric::kGpuHoursStranded, stranded_},
                                     {Metric::kGpuHoursFragmented, fragmented_},
                                     {Metric::kGpuHoursNoDemand, no_demand_}}) {
    metrics[metric] = GpuHours(time);
  }
}

}  // namespace fakefleet
