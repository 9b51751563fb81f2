#include "sim/ledger/time_series.h"

#include <algorithm>

namespace fakefleet {
namespace {

constexpr std::size_t kMostSpans = 512;

}  // namespace

TimeSeries::TimeSeries(std::vector<std::string_view> names)
    : names_(std::move(names)), integrals_(kMostSpans * names_.size()) {}

void TimeSeries::Coarsen() {
  const std::size_t width = names_.size();
  std::vector<double> merged(integrals_.size());
  for (std::size_t i = 0; i < integrals_.size(); ++i) merged[i / width / 2 * width + i % width] += integrals_[i];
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

void TimeSeries::Write(Recorder& recorder, std::span<const double> last_levels) const {
  for (std::size_t i = 0; i < names_.size(); ++i) {
    SampleRecord sample{.name = std::string(names_[i])};
    for (std::size_t span = 0; sample.time < covered_; ++span, sample.time = sample.time + span_) {
      const auto ticks = static_cast<double>(std::min(span_, covered_ - sample.time).count());
      sample.value = integrals_[span * names_.size() + i] / ticks;
      recorder.Record(sample);
    }
    recorder.Record(SampleRecord{.time = covered_, .name = sample.name, .value = last_levels[i]});
  }
}

}  // namespace fakefleet
