#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/scenario/job_template.h"
#include "models/scenario/node_group.h"

// Jobs of which only the number of GPUs is known. Each stands for one that was set up properly: it tolerates the taint
// named after its resource, uses the NICs of its nodes, and takes whole cards if it wants more than one.
namespace fakefleet {

// The cards that a node offers as nvidia.com/gpu at the start, whole or else divided into instances or replicas.
struct NodeGpus {
  std::int64_t whole = 0, divided = 0;
};
NodeGpus GpusPerNode(const NodeGroup& group);

struct GpuJob {
  JobTemplate job;
  std::vector<std::shared_ptr<PodTemplate>> pods;  // Those of its roles, for the caller to complete.
};

// A job of kind Job that asks only for `gpus` of nvidia.com/gpu, in as few pods as nodes of `gpus_per_node` allow,
// which differ by one GPU at most. They are named JOB-0, JOB-1, ..., or JOB if there is one. Both counts are positive.
GpuJob SplitIntoPods(std::int64_t gpus, std::int64_t gpus_per_node, bool keep_manifests);

// The same in a stated number of pods, of which some may be left with no GPU.
GpuJob SplitEvenly(std::int64_t gpus, std::int64_t pods, bool keep_manifests);

}  // namespace fakefleet
