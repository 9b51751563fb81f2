#pragma once

#include <string>

#include "models/scenario/volcano_config.h"
#include "scenarios/document/field.h"

namespace fakefleet {

VolcanoQueue ReadVolcanoQueue(const Field& object, std::string name);

}  // namespace fakefleet
