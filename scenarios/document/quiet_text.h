#pragma once

#include <string_view>

#include "scenarios/document/field.h"

namespace fakefleet {

// The text of a field, or nothing if it holds anything else. It reports no mistake, so it serves to recognise an object
// that may be some other program's.
inline std::string_view QuietText(const Field& field) { return field.IsText() ? field.Text().value_or("") : ""; }

}  // namespace fakefleet
