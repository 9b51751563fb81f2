#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// Takes the emptiest node that passes the filters, with GPUs counted.
std::unique_ptr<Placement> MakeSpreadPlacement(const PolicyContext& context);

}  // namespace fakefleet
