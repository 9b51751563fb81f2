#pragma once

#include <optional>

#include "models/scenario/workload.h"
#include "scenarios/document/field.h"

// When a workload's jobs come and how long they last. Each gives nothing if the field is absent or wrong.
namespace fakefleet {

std::optional<Arrival> ReadArrival(const Field& arrival);
std::optional<DurationModel> ReadDurationModel(const Field& duration);

}  // namespace fakefleet
