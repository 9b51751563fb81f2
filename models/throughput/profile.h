#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fakefleet {

struct GpuModel;

// How data-parallel ranks get in each other's way. The defaults are for a job that was never calibrated.
struct ScalingTerms {
  double contention = 0;  // The k ranks of a node take (k / 2) to this power times as long to exchange gradients.
  double straggling = 0;  // Waiting for the slowest of n ranks adds this times sqrt(ln n) to the compute time.
  double overlap = 2;     // 1: communication follows compute. The larger, the more of it is hidden.
  double two_nodes = 1;   // The network takes this many times as long between exactly two nodes.
};

// What one step of a job costs.
struct JobProfile {
  struct Timing {
    std::string gpu;     // A product. Empty: whichever the job runs on.
    double seconds = 0;  // Of one step on one whole GPU, with no communication.
  };

  std::string name;
  double batch = 1;               // Samples per GPU and step.
  std::vector<Timing> timings;    // At least one.
  double gradient_bytes = 0;      // 0: it only computes.
  bool sharded = false;           // It also gathers its parameters, twice a step.
  std::optional<double> gpu_use;  // The part of a card that it keeps busy.
  ScalingTerms terms;
  // Gigabytes a second that the job was seen to reach. They replace what the hardware would allow.
  std::optional<double> node_gb_per_s, network_gb_per_s;
  std::optional<double> hop_seconds;  // From node to node. Absent: that of the transport.
  // Its time follows the plain FP32 rate of a GPU rather than that of the Tensor Cores.
  bool fp32 = false;
};

struct ComputeTime {
  double seconds = 0;
  // Null if it was measured on the GPU asked about. Otherwise it is an assumption, made from this timing.
  const JobProfile::Timing* assumed_from = nullptr;
};

// One step on one whole GPU: the nearest timing, scaled by the catalogue's peak rates. Null: an unknown GPU, or none.
ComputeTime ComputeTimeOn(const JobProfile& profile, const GpuModel* gpu);

std::vector<JobProfile> BuiltInProfiles();

}  // namespace fakefleet
