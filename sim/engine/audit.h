#pragma once

#include "sim/control/pod_lifecycle.h"

namespace fakefleet {

// Adds up the pods afresh and checks that the bookings and the ledger agree, and are within bounds. For `--verify`.
void AuditBooks(const RunContext& context, const Kubelets& kubelets);

}  // namespace fakefleet
