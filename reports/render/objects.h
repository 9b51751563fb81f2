#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "models/kube/labels.h"
#include "models/kube/resources.h"

namespace fakefleet {

// The head of an object of the core group.
nlohmann::json Object(std::string_view kind, const std::string& name, const Labels& labels = {});

nlohmann::json Quantities(const Resources& resources);

}  // namespace fakefleet
