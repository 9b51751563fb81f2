#pragma once

#include <string>

#include "sim/policy/kueue/flavors.h"

namespace fakefleet::kueue {

// "queue NAME" or "ClusterQueue NAME".
std::string NameOf(const QueueBooks& queue);

// The figures of each flavor of a group in which none has quota left for the job. Empty if there is no such group.
std::string DescribeShortage(const QueueBooks& queue, const Options& options);

}  // namespace fakefleet::kueue
