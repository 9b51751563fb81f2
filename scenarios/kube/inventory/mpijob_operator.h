#pragma once

#include <cstdint>
#include <string>

#include "models/kube/resources.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// The flags of mpi-operator that shape a job, with their defaults. A job's own spec wins over them.
struct MpiOperator {
  std::int64_t gpus_per_node = 1;
  std::int64_t processing_units_per_node = 1;
  std::string processing_resource{kNvidiaGpu};
  std::string cluster_domain;
};

// A Scenario's `mpiOperator`.
MpiOperator ReadMpiOperator(const Field& flags);

// cpu or nvidia.com/gpu, for a processingResourceType or its flag. `otherwise` if it is not stated.
std::string ReadProcessingResource(const Field& type, const std::string& otherwise);

}  // namespace fakefleet
