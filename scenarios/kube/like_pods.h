#pragma once

#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

// Call it for a Pod object that has just been read, and whose draft is the inventory's last. If the pod is like an
// earlier one, it becomes a LikePod, its draft is dropped and `read` is spent. If not, `read` must become the
// inventory's next workload.
bool KeepAsLikePod(ManifestWorkload& read, Inventory& inventory);

}  // namespace fakefleet
