#pragma once

#include <string>
#include <vector>

#include "reports/page/page.h"

namespace fakefleet::page {

// Places values along an axis, and picks round ticks, few enough for a phone.
class Scale {
 public:
  struct Tick {
    double value = 0;
    std::string label;
  };
  enum class Ends : std::uint8_t {
    kRound,  // The axis runs on to a tick, and a linear one includes zero.
    kTight,  // It ends with the values. If those are few and far apart, they are the ticks.
  };

  // Values that are not finite are left out.
  Scale(const Axis& axis, std::vector<double> values, Ends ends);

  // From 0 to 1. A logarithmic axis has a place at its start for values of zero or less, if there are any.
  [[nodiscard]] double Place(double value) const;
  [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }
  [[nodiscard]] const std::string& title() const { return title_; }

 private:
  std::vector<double> FitLinear(Unit unit, Ends ends);
  std::vector<double> FitLogarithmic(Unit unit, Ends ends);
  [[nodiscard]] bool SuitAsTicks(const std::vector<double>& values) const;

  std::string title_;
  bool logarithmic_ = false;
  double low_ = 0, high_ = 0;
  double start_ = 0;  // The place of low_.
  std::vector<Tick> ticks_;
};

}  // namespace fakefleet::page
