#include "reports/page/charts/scale.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace fakefleet::page {
namespace {

constexpr double kMostSteps = 5;
constexpr double kLeastGap = 0.115;  // Between ticks, as a part of the axis.
constexpr double kSlack = 1e-9;
constexpr double kDay = 86400;

// The least of 1, 2, 5, 10, 20... that is at least `least`.
double RoundNumber(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least * (1 - kSlack)) return factor * power;
  }
  return 10 * power;
}

double RoundStep(double least, Unit unit) {
  if (unit != Unit::kSeconds || least <= 1) return RoundNumber(least);
  for (const double step : {2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200}) {
    if (step >= least) return step;
  }
  return kDay * RoundNumber(std::max(1.0, least / kDay));
}

// Round values about evenly spaced in their logarithms, from below `low` to above `high`.
std::vector<double> Ladder(double low, double high, Unit unit, bool fine) {
  std::vector<double> rungs;
  const auto add_decades = [&](double base, double from, double below) {
    for (int exponent = static_cast<int>(std::floor(std::log10(from / base)));; ++exponent) {
      for (const double factor : {1, 2, 5}) {
        const double rung = base * factor * std::pow(10, exponent);
        if (rung >= below) return;
        if (fine || factor == 1) rungs.push_back(rung);
      }
    }
  };
  if (unit != Unit::kSeconds) {
    add_decades(1, low, high * 11);
    return rungs;
  }
  add_decades(1, low, 1);
  if (fine) {
    rungs.insert(rungs.end(), {1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200});
  } else {
    rungs.insert(rungs.end(), {1, 10, 60, 600, 3600});
  }
  add_decades(kDay, kDay, std::max(high, kDay) * 11);
  return rungs;
}

// Shorter than Format for large numbers, and exact for small steps.
std::string TickLabel(double value, Unit unit) {
  if (value == 0 && unit != Unit::kShare) return "0";
  if (unit == Unit::kShare) return fmt::format("{:.4g}%", value * 100 + 0.0);
  if (unit == Unit::kSeconds) return Format(value, unit);
  constexpr std::array<std::pair<double, char>, 4> kPrefixes{{{1e12, 'T'}, {1e9, 'G'}, {1e6, 'M'}, {1e3, 'k'}}};
  for (const auto& [size, letter] : kPrefixes) {
    if (std::abs(value) < size || std::fmod(value, size / 10) != 0) continue;
    return fmt::format("{:g}{}{}", value / size, letter, unit == Unit::kPerSecond ? "/s" : "");
  }
  return Format(value, unit);
}

}  // namespace

Scale::Scale(const Axis& axis, std::vector<double> values, Ends ends) : title_(axis.title) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.empty()) values.push_back(0);
  logarithmic_ = axis.logarithmic && values.back() > 0;
  low_ = logarithmic_ ? *std::ranges::upper_bound(values, 0.0) : values.front();
  high_ = values.back();
  if (logarithmic_) title_ += " (log scale)";
  if (logarithmic_ && values.front() <= 0) start_ = kLeastGap;

  std::vector<double> candidates = logarithmic_ ? FitLogarithmic(axis.unit, ends) : FitLinear(axis.unit, ends);
  if (start_ > 0) candidates.insert(candidates.begin(), 0);
  if (ends == Ends::kTight && axis.unit != Unit::kSeconds && SuitAsTicks(values)) candidates = values;
  for (const double value : candidates) {
    if (!ticks_.empty() && Place(value) - Place(ticks_.back().value) < kLeastGap - kSlack) continue;
    ticks_.push_back({.value = value, .label = TickLabel(value, axis.unit)});
  }
}

double Scale::Place(double value) const {
  if (std::isnan(value) || (logarithmic_ && value <= 0)) return 0;
  const double part = logarithmic_ ? std::log(value / low_) / std::log(high_ / low_) : (value - low_) / (high_ - low_);
  return std::clamp(start_ + (1 - start_) * part, 0.0, 1.0);
}

std::vector<double> Scale::FitLinear(Unit unit, Ends ends) {
  if (ends == Ends::kRound || high_ - low_ <= kSlack * std::abs(high_)) {
    low_ = std::min(low_, 0.0);
    high_ = std::max(high_, 0.0);
  }
  if (high_ - low_ < kSlack) high_ = low_ + 1;
  double step = RoundStep((high_ - low_) / kMostSteps, unit);
  const bool whole = (unit == Unit::kCount || unit == Unit::kGpus) && high_ >= 1 && high_ == std::floor(high_);
  if (whole) step = std::max(step, 1.0);
  if (ends == Ends::kRound) {
    low_ = std::floor(low_ / step + kSlack) * step;
    high_ = std::ceil(high_ / step - kSlack) * step;
  }
  std::vector<double> ticks;
  for (auto i = std::llround(std::ceil(low_ / step - kSlack)); i * step <= high_ + step * kSlack; ++i) {
    ticks.push_back(i * step);
  }
  return ticks;
}

std::vector<double> Scale::FitLogarithmic(Unit unit, Ends ends) {
  if (high_ / low_ < 1.01) {
    low_ /= 1.5;
    high_ *= 1.5;
  }
  // An axis that ends at its data has room for 2 and 5 over more decades, and needs them to show its ends.
  const double widest_fine = ends == Ends::kTight && unit != Unit::kSeconds ? 400 : 30;
  std::vector<double> rungs = Ladder(low_, high_, unit, high_ / low_ <= widest_fine);
  const auto outside = [this](double rung) { return rung < low_ * (1 - kSlack) || rung > high_ * (1 + kSlack); };
  if (ends == Ends::kRound || std::ssize(rungs) - std::ranges::count_if(rungs, outside) < 2) {
    low_ = *std::prev(std::ranges::upper_bound(rungs, low_ * (1 + kSlack)));
    high_ = *std::ranges::lower_bound(rungs, high_ * (1 - kSlack));
  }
  std::erase_if(rungs, outside);
  return rungs;
}

bool Scale::SuitAsTicks(const std::vector<double>& values) const {
  const auto crowded = [this](double a, double b) { return Place(b) - Place(a) < kLeastGap; };
  const auto whole = [](double value) { return value == std::floor(value); };
  return std::ranges::all_of(values, whole) && std::ranges::adjacent_find(values, crowded) == values.end();
}

}  // namespace fakefleet::page
