#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// Takes the fullest node that passes the filters, with GPUs counted.
std::unique_ptr<Placement> MakeBinpackPlacement(const PolicyContext& context);

}  // namespace fakefleet
