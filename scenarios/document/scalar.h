#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "scenarios/document/document.h"

namespace fakefleet {

// Unquoted scalars as Kubernetes reads them, by YAML 1.1: `yes` is true, `012` is ten and `1_000` is a thousand.
// JSON's scalars are a subset.
ValueType TypeOfPlainScalar(std::string_view text);
std::optional<bool> PlainBoolean(std::string_view text);
std::optional<std::int64_t> PlainInteger(std::string_view text);
std::optional<double> PlainNumber(std::string_view text);

}  // namespace fakefleet
