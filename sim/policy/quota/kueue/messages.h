#pragma once

#include <string>

#include "sim/policy/quota/kueue/flavors.h"

namespace fakefleet::kueue {

// "queue NAME" or "ClusterQueue NAME".
std::string NameOf(const QueueBooks& queue);

// The figures of each flavor of a group in which none has quota left for the job. Empty if there is no such group.
std::string DescribeShortage(const QueueBooks& queue, const Options& options);

// The queue, and what it lacks in those options. The holders are left to the caller.
QueueHold DescribeHold(const QueueBooks& queue, std::span<const Option> options);

}  // namespace fakefleet::kueue
