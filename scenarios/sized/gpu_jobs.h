#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "models/scenario/job_template.h"

// Jobs of which only the number of GPUs is known. Each stands for one that was set up properly: it tolerates the taint
// named after its resource, uses the NICs of its nodes, and takes whole cards if it wants more than one.
namespace fakefleet {

// The resource that such a job asks for.
struct GpuChoice {
  std::string resource{kDefaultGpuResource};
  bool is_stated = false;   // The input names it, or its type of card.
  bool are_slices = false;  // The job counts instances or replicas, and so takes no whole cards.
};

struct GpuJob {
  JobTemplate job;
  std::vector<std::shared_ptr<PodTemplate>> pods;  // Those of its roles, for the caller to complete.
};

// A job of kind Job that asks only for `gpus` of the resource, in so many pods, which differ by one GPU at most, and of
// which some may be left with none. They are named JOB-0, JOB-1, ..., or JOB if there is one.
GpuJob SplitEvenly(const GpuChoice& choice, std::int64_t gpus, std::int64_t pods);

// The same in as few pods as nodes of `gpus_per_node` allow. Both counts are positive.
GpuJob SplitIntoPods(const GpuChoice& choice, std::int64_t gpus, std::int64_t gpus_per_node);

// For a pod of such a job, once it is complete.
std::string ManifestOfSized(const PodTemplate& pod);

}  // namespace fakefleet
