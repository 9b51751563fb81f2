#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "models/core/time.h"
#include "models/results/records.h"

namespace fakefleet {

// The means of some levels over equal spans of time. The spans double as the run grows, so their number is bounded.
class TimeSeries {
 public:
  explicit TimeSeries(std::vector<std::string_view> names);

  // The levels, one for each name, held from where the last call ended until `to`.
  void Extend(SimTime to, std::span<const double> levels);
  // Sends the mean of each span at its start, and then `last_levels` at the end.
  void Write(Recorder& recorder, std::span<const double> last_levels) const;

 private:
  void Coarsen();

  std::vector<std::string_view> names_;
  Duration span_ = std::chrono::milliseconds{125};
  SimTime covered_{};
  std::size_t current_ = 0;
  std::vector<double> integrals_;  // By span, then by name.
};

}  // namespace fakefleet
