#include "sim/run/ledger.h"

#include <algorithm>

namespace fakefleet {

Ledger::Ledger(SimTime warm) : warm_(warm), series_({"gpus", "gpus_allocated", "pods_pending", "pods_running"}) {}

std::array<double, 4> Ledger::Sampled() const {
  return {Cards(levels_.gpus), Cards(levels_.gpus_allocated), static_cast<double>(levels_.pods_pending),
          static_cast<double>(levels_.pods_running)};
}

void Ledger::Account(SimTime now) {
  const Duration counted = std::max(now, warm_) - std::max(accounted_, warm_);
  total_ += levels_.gpus * counted;
  allocated_ += levels_.gpus_allocated * counted;
  series_.Extend(now, Sampled());
  accounted_ = now;
}

void Ledger::Report(Metrics& metrics, Recorder& recorder) const {
  const double at_end = levels_.gpus == GpuShare{} ? 0 : Cards(levels_.gpus_allocated) / Cards(levels_.gpus);
  metrics["gpus"] = Cards(levels_.gpus);
  metrics["pods_pending"] = static_cast<double>(levels_.pods_pending);
  metrics["pods_running"] = static_cast<double>(levels_.pods_running);
  metrics["gpu_hours_total"] = GpuHours(total_);
  metrics["gpu_allocation"] = total_ == 0 ? at_end : GpuHours(allocated_) / GpuHours(total_);
  metrics["gpu_allocation_final"] = at_end;
  series_.Write(recorder, Sampled());
}

}  // namespace fakefleet
