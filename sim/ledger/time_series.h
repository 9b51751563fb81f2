#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "models/core/time.h"
#include "models/results/records.h"

namespace fakefleet {

// The means of some levels over equal spans of time. The spans double as the run grows, so their number is bounded.
class TimeSeries {
 public:
  explicit TimeSeries(std::size_t width);

  // The levels, `width` of them, held from where the last call ended until `to`.
  void Extend(SimTime to, std::span<const double> levels);
  // For the level at that position, sends the mean of each span at its start, and then `last` at the end.
  void Write(Recorder& recorder, std::size_t position, std::string name, double last) const;

 private:
  void Coarsen();

  std::size_t width_;
  Duration span_ = std::chrono::milliseconds{125};
  SimTime covered_{};
  std::size_t current_ = 0;
  std::vector<double> integrals_;  // By span, then by level.
};

}  // namespace fakefleet
