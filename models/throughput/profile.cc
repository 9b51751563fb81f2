#include "models/throughput/profile.h"

#include <cmath>
#include <limits>

#include "models/hardware/gpu_catalogue.h"

namespace fakefleet {

ComputeTime ComputeTimeOn(const JobProfile& profile, const GpuModel* gpu) {
  const auto peak = [&profile](const GpuModel& model) { return profile.fp32 ? model.fp32_tflops : model.fp16_tflops; };
  ComputeTime nearest{profile.timings.front().seconds, &profile.timings.front()};
  double least_distance = std::numeric_limits<double>::infinity();
  for (const JobProfile::Timing& timing : profile.timings) {
    if (timing.gpu.empty()) return {timing.seconds};
    const GpuModel* measured = FindGpuModel(timing.gpu);
    if (measured == nullptr || gpu == nullptr) continue;
    if (measured == gpu) return {timing.seconds};
    const double ratio = peak(*measured) / peak(*gpu);
    if (const double distance = std::abs(std::log(ratio)); distance < least_distance) {
      least_distance = distance;
      // Models with one peak rate are one chip with more or less memory.
      nearest = {timing.seconds * ratio, distance == 0 ? nullptr : &timing};
    }
  }
  return nearest;
}

// docs/throughput.md gives the source of each figure.
std::vector<JobProfile> BuiltInProfiles() {
  const std::string a100 = "NVIDIA-A100-SXM4-80GB";
  constexpr double kBurnTflopsOnA100 = 18.9;
  return {
      {.name = "bert-large", .batch = 256, .timings = {{a100, 0.441}}, .gradient_bytes = 660e6},
      {.name = "bert-base", .batch = 12, .timings = {{"Tesla-T4", 0.922}}, .gradient_bytes = 438e6},
      {.name = "resnet50",
       .batch = 256,
       .timings = {{a100, 0.104}, {"Tesla-V100-SXM2-16GB", 0.213}},
       .gradient_bytes = 102e6},
      // The published times on eight GPUs, less what the model gives for their traffic.
      {.name = "mpt-7b",
       .batch = 6,
       .timings = {{"NVIDIA-H100-80GB-HBM3", 1.151}, {a100, 2.644}},
       .gradient_bytes = 13.3e9,
       .sharded = true},
      // Its sample is 10^12 operations.
      {.name = "burn", .timings = {{a100, 1 / kBurnTflopsOnA100}}, .gpu_use = 1, .fp32 = true},
  };
}

}  // namespace fakefleet
