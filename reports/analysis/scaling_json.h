#pragma once

#include <span>
#include <string>

#include "reports/analysis/capacity.h"
#include "reports/analysis/scaling.h"

// The questions that `scale` and `capacity` store with their runs, and their answers for --json.
namespace fakefleet {

std::string QuestionJson(const ScalingQuestion& question);
std::string QuestionJson(const CapacityQuestion& question);
// Both throw StoreError if the text is something else.
ScalingQuestion ReadScalingQuestion(const std::string& text);
CapacityQuestion ReadCapacityQuestion(const std::string& text);

// One line each. `warnings` come before the question's own.
std::string ScalingJson(const Scaling& scaling, std::span<const std::string> warnings);
std::string CapacityJson(const CapacityQuestion& question, const CapacityPoints& points,
                         std::span<const std::string> warnings);

}  // namespace fakefleet
