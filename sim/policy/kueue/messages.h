#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/policy/kueue/flavors.h"

namespace fakefleet::kueue {

// "queue NAME" or "ClusterQueue NAME".
std::string NameOf(const QueueBooks& queue);

// The figures of each flavor of a group in which none has quota left for the job. Empty if there is no such group.
std::string DescribeShortage(const QueueBooks& queue, const Options& options);

// The warning for a run whose policy does not read the queues of its input.
std::optional<std::string> WarnOfIgnoredQueues(const Scenario& scenario, std::string_view policy);

}  // namespace fakefleet::kueue
