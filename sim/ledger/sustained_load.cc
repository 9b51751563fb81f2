#include "sim/ledger/sustained_load.h"

#include <algorithm>

#include "models/results/metrics.h"

namespace fakefleet {
namespace {

bool IsBatch(const Workload& workload) {
  return !workload.trace && std::holds_alternative<AllAtOnce>(workload.arrival);
}

}  // namespace

void SustainedLoad::Arrived(const Workload& workload, SimTime now) {
  if (IsBatch(workload) || (instants_ > 0 && now == last_)) return;
  if (instants_++ == 0) first_ = now;
  last_ = now;
}

void SustainedLoad::Asked(const Workload& workload, SimTime submitted, double gpus, double seconds) {
  // N arrivals span N - 1 gaps, so with the first a stream that fits exactly would seem not to.
  if (IsBatch(workload) || submitted <= std::max(first_, workload.start)) return;
  ++jobs_;
  seconds_ += seconds;
  gpu_seconds_ += gpus * seconds;
}

std::optional<double> SustainedLoad::Gpus(SimTime end, bool leaves_jobs) const {
  constexpr double kSteadyLengths = 10;
  if (instants_ < 3 || jobs_ == 0) return std::nullopt;
  const double span = Seconds(last_ - first_);
  const bool is_cut_short = leaves_jobs && ArrivalsGoOn(Seconds(first_), Seconds(last_), instants_, Seconds(end));
  if (!is_cut_short && span < kSteadyLengths * seconds_ / jobs_) return std::nullopt;
  return gpu_seconds_ / span;
}

}  // namespace fakefleet
