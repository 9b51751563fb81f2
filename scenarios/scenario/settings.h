#pragma once

#include <span>
#include <string>

#include "scenarios/document/diagnostics.h"
#include "scenarios/document/document.h"

namespace fakefleet {

// A Scenario object with each PATH=VALUE written under its `spec`, in order. One that cannot be is reported and
// skipped.
Document ApplySettings(Document scenario, std::span<const std::string> settings, Diagnostics& diagnostics);

}  // namespace fakefleet
