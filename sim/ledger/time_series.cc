#include "sim/ledger/time_series.h"

#include <algorithm>
#include <utility>

namespace fakefleet {
namespace {

constexpr std::size_t kMostSpans = 512;

}  // namespace

TimeSeries::TimeSeries(std::size_t width) : width_(width), integrals_(kMostSpans * width) {}

void TimeSeries::Coarsen() {
  std::vector<double> merged(integrals_.size());
  for (std::size_t i = 0; i < integrals_.size(); ++i) merged[i / width_ / 2 * width_ + i % width_] += integrals_[i];
  integrals_ = std::move(merged);
  span_ *= 2;
  current_ /= 2;
}

void TimeSeries::Extend(SimTime to, std::span<const double> levels) {
  while (to.since_start > span_ * static_cast<std::int64_t>(kMostSpans)) Coarsen();
  while (covered_ < to) {
    const SimTime span_end{span_ * static_cast<std::int64_t>(current_ + 1)};
    const SimTime stop = std::min(to, span_end);
    const auto ticks = static_cast<double>((stop - covered_).count());
    for (std::size_t i = 0; i < levels.size(); ++i) integrals_[current_ * levels.size() + i] += levels[i] * ticks;
    covered_ = stop;
    if (stop == span_end) ++current_;
  }
}

void TimeSeries::Write(Recorder& recorder, std::size_t position, std::string name, double last) const {
  SampleRecord sample{.name = std::move(name)};
  for (std::size_t span = 0; sample.time < covered_; ++span, sample.time = sample.time + span_) {
    const auto ticks = static_cast<double>(std::min(span_, covered_ - sample.time).count());
    sample.value = integrals_[span * width_ + position] / ticks;
    recorder.Record(sample);
  }
  recorder.Record(SampleRecord{.time = covered_, .name = sample.name, .value = last});
}

}  // namespace fakefleet
