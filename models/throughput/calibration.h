#pragma once

#include <map>
#include <span>

#include "models/throughput/step_time.h"

namespace fakefleet {

// A way to run a job, and the step time that was measured for it, if any was.
struct StepSample {
  RankSpread spread;
  double batch = 1;  // Per GPU.
  double seconds = 0;
};

// Of abs(measured / predicted - 1), which is the error of the throughput.
struct FitError {
  std::size_t samples = 0;
  double median = 0, p90 = 0;
};

// The step-time model, fitted to the measurements of one job on one system.
class Calibration {
 public:
  // Requires a sample on one GPU and one on several.
  Calibration(std::span<const StepSample> samples, double gradient_bytes, bool sharded);

  // Whether the samples showed what each kind of link in that spread can do.
  [[nodiscard]] bool Covers(RankSpread spread) const {
    return (spread.most_on_a_node == 1 || knows_node_) && (spread.nodes == 1 || knows_network_);
  }
  // Of the samples on one GPU.
  [[nodiscard]] double smallest_batch() const { return alone_.begin()->first; }
  [[nodiscard]] double largest_batch() const { return alone_.rbegin()->first; }
  // On the samples with several GPUs.
  [[nodiscard]] FitError error() const { return error_; }

  // Requires Covers.
  [[nodiscard]] double Predict(RankSpread spread, double batch) const;
  // Without a name or a GPU. A rate that the samples did not show is left to the hardware.
  [[nodiscard]] JobProfile ProfileAt(double batch) const;

 private:
  [[nodiscard]] double SecondsAlone(double batch) const;
  void Adopt(std::span<const double> parameters);
  void Fit(std::span<const StepSample> samples);

  std::map<double, double> alone_;  // The mean step time on one GPU, by batch.
  Exchange exchange_;
  ScalingTerms terms_;
  bool knows_node_ = false, knows_network_ = false;
  FitError error_;
};

}  // namespace fakefleet
