#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "models/scenario/scenario.h"

namespace fakefleet {

// The RuntimeClass objects that rendered pods need, by name.
using NeededRuntimeClasses = std::map<std::string, nlohmann::json>;

// Notes the class that a pod's `spec` names, if any, and writes into the spec what admission would: a pod that is
// rendered with a status is not admitted again when it is read back.
void AdmitToRuntimeClass(const Scenario& scenario, nlohmann::json& spec, NeededRuntimeClasses& needed);

}  // namespace fakefleet
