#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/inventory.h"
#include "scenarios/kube/kinds.h"
#include "scenarios/kube/listing.h"

namespace fakefleet {

// Null for a Pod that has no owner.
std::shared_ptr<const Lineage> ReadLineage(const Field& object, const Kind& kind, std::string_view name);

// Gives each pod whose owner is among `workloads` its place in that job. Marks as `is_idle` the controllers that
// another one stands for, and those scaled to nothing.
void AdoptPods(std::span<WorkloadNote> workloads);

}  // namespace fakefleet
