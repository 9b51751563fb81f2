#pragma once

#include <memory>

#include "models/throughput/step_loss.h"
#include "sim/control/kubelets.h"
#include "sim/control/run_context.h"

namespace fakefleet {

// How fast a job with a profile or a gpuUse runs where its pods landed.
class Pace {
 public:
  struct Speed {
    double of_full = 1;     // Above 0, and at most 1: its speed over that on whole GPUs with free communication.
    double throughput = 0;  // At `of_full`, in the profile's samples a second. 0 without one.
  };

  // Both must outlive it. It costs nothing until it is asked.
  Pace(const RunContext& context, const Kubelets& kubelets);
  ~Pace();

  // Requires a paced workload, and that all the job's pods run.
  Speed Of(const Job& job);
  // Of a job with a profile, whose speed has just been asked.
  StepLosses LossesOf(const Job& job);

 private:
  class Model;

  RunContext context_;
  const Kubelets& kubelets_;
  std::unique_ptr<Model> model_;
};

}  // namespace fakefleet
