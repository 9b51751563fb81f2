#pragma once

#include <optional>
#include <string>

#include "models/scenario/volcano_config.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// The entry of a ConfigMap that configures Volcano's scheduler, if it has one.
std::optional<Field> FindVolcanoConf(const Field& config_map);
VolcanoScheduler ReadVolcanoConf(const Field& entry);

VolcanoQueue ReadVolcanoQueue(const Field& object, std::string name);

}  // namespace fakefleet
