#include "models/throughput/calibration.h"

#include <nlopt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <vector>

#include "models/core/check.h"
#include "models/throughput/links.h"

namespace fakefleet {
namespace {

// Errors beyond about this count by their size and not by its square, so that a few wild samples cannot steer the fit.
constexpr double kUsualError = 0.1;

double Quantile(std::span<const double> sorted, double part) {
  const double place = part * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

// The two rates, by their logarithms; contention; straggling; overlap.
using Parameters = std::array<double, 5>;
using CostFunction = std::function<double(std::span<const double>)>;

// Few rows fit many values equally well, and those predict very different times for a large job. Of such values the fit
// takes the nearest to the usual ones. The weight is too small to move a parameter that the rows decide.
double Oddness(std::span<const double> parameters, const Parameters& usual) {
  constexpr double kWeight = 1e-6;
  constexpr Parameters kUsualSpread{2, 2, 0.4, 0.05, 1.5};
  double sum = 0;
  for (std::size_t i = 0; i < usual.size(); ++i) sum += std::pow((parameters[i] - usual[i]) / kUsualSpread[i], 2);
  return kWeight * sum;
}

// A local minimum within the parameters' bounds, by Nelder and Mead's simplex method.
Parameters Minimise(CostFunction cost, Parameters point) {
  const double slowest = std::log(0.02), fastest = std::log(400.0);
  const Parameters lower{slowest, slowest, 0, 0, 1}, upper{fastest, fastest, 1.5, 0.5, 6};
  const auto objective = [](unsigned size, const double* at, double* /*gradient*/, void* function) {
    return (*static_cast<CostFunction*>(function))({at, size});
  };
  const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> search(nlopt_create(NLOPT_LN_NELDERMEAD, point.size()),
                                                                 nlopt_destroy);
  nlopt_set_min_objective(search.get(), objective, &cost);
  nlopt_set_lower_bounds(search.get(), lower.data());
  nlopt_set_upper_bounds(search.get(), upper.data());
  nlopt_set_ftol_rel(search.get(), 1e-12);
  nlopt_set_maxeval(search.get(), 5000);
  double least = 0;
  // It may also stop because rounding allows no further step, and then it leaves its best point too.
  Check(nlopt_optimize(search.get(), point.data(), &least) != NLOPT_INVALID_ARGS,
        "the search starts within its bounds");
  return point;
}

}  // namespace

Calibration::Calibration(std::span<const StepSample> samples, double gradient_bytes, bool sharded)
    : exchange_{.gradient_bytes = gradient_bytes, .sharded = sharded, .hop_seconds = kTcpHopSeconds} {
  std::map<double, int> repeats;
  std::vector<StepSample> parallel;
  for (const StepSample& sample : samples) {
    knows_node_ |= sample.spread.most_on_a_node > 1;
    knows_network_ |= sample.spread.nodes > 1;
    if (sample.spread.ranks > 1) {
      parallel.push_back(sample);
    } else {
      double& mean = alone_[sample.batch];
      mean += (sample.seconds - mean) / ++repeats[sample.batch];
    }
  }
  Fit(parallel);

  std::vector<double> errors;
  errors.reserve(parallel.size());
  for (const StepSample& sample : parallel) {
    errors.push_back(std::abs(sample.seconds / Predict(sample.spread, sample.batch) - 1));
  }
  std::ranges::sort(errors);
  error_ = {.samples = errors.size(), .median = Quantile(errors, 0.5), .p90 = Quantile(errors, 0.9)};
}

void Calibration::Adopt(std::span<const double> parameters) {
  exchange_.node_gb_per_s = std::exp(parameters[0]);
  exchange_.network_gb_per_s = std::exp(parameters[1]);
  terms_ = {.contention = parameters[2], .straggling = parameters[3], .overlap = parameters[4]};
}

void Calibration::Fit(std::span<const StepSample> samples) {
  const auto with_rates = [](double node, double network) {
    return Parameters{std::log(node), std::log(network), 0.3, 0.02, 2};
  };
  const Parameters usual = with_rates(5, 2);
  const CostFunction cost = [&](std::span<const double> parameters) {
    Adopt(parameters);
    double sum = Oddness(parameters, usual);
    for (const StepSample& sample : samples) {
      const double miss = std::log(Predict(sample.spread, sample.batch) / sample.seconds) / kUsualError;
      sum += std::sqrt(1 + miss * miss);
    }
    return sum;
  };
  // The cost is flat wherever communication is hidden, so one start is not enough.
  Adopt(std::ranges::min(
      {Minimise(cost, usual), Minimise(cost, with_rates(1, 0.5)), Minimise(cost, with_rates(50, 20))}, {}, cost));
}

// Between two measured batches it is on the line through them. Beyond the largest it grows with the batch; below the
// smallest, fixed costs are taken to dominate.
double Calibration::SecondsAlone(double batch) const {
  const auto above = alone_.lower_bound(batch);
  if (above == alone_.end()) return alone_.rbegin()->second * batch / largest_batch();
  if (above == alone_.begin()) return above->second;
  const auto below = std::prev(above);
  return std::lerp(below->second, above->second, (batch - below->first) / (above->first - below->first));
}

double Calibration::Predict(RankSpread spread, double batch) const {
  return StepSeconds(SecondsAlone(batch), spread, exchange_, terms_);
}

JobProfile Calibration::ProfileAt(double batch) const {
  JobProfile profile{.batch = batch,
                     .timings = {{.seconds = SecondsAlone(batch)}},
                     .gradient_bytes = exchange_.gradient_bytes,
                     .sharded = exchange_.sharded,
                     .terms = terms_};
  if (knows_node_) {
    profile.node_gb_per_s = exchange_.node_gb_per_s;
  } else {
    profile.terms.contention = 0;
  }
  if (knows_network_) {
    profile.network_gb_per_s = exchange_.network_gb_per_s;
    profile.hop_seconds = exchange_.hop_seconds;
  }
  return profile;
}

}  // namespace fakefleet
