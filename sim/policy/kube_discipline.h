#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// kube-scheduler's loop: one pod at a time, by priority, with backoff and preemption.
std::unique_ptr<Discipline> MakeKubeDiscipline(const PolicyContext& context, Placement& placement);

}  // namespace fakefleet
