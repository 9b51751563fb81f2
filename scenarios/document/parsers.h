#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "scenarios/document/byte_source.h"
#include "scenarios/document/document.h"

namespace fakefleet {

// Called when a root is complete, or an item of a list that is a root or a root's kItemsKey. It may remove that value,
// and must remove a root. It may also be called for other values up to kReportedDepth levels below a root.
using ValueHandler = std::function<void(ValueId)>;
inline constexpr std::size_t kReportedDepth = 2;
inline constexpr std::string_view kItemsKey = "items";

// Of one value, or of the space and comments between two. An API server takes no request of half this size.
inline constexpr std::size_t kLongestValue = std::size_t{8} << 20U;
MalformedText ValueTooLong(int line);

// All add what they read to `document`, and throw MalformedText.
void ParseJsonValue(ByteSource& source, Document& document, const ValueHandler& completed);
void ParseYamlStream(ByteSource& source, Document& document, const ValueHandler& completed);

// Unquoted scalars as Kubernetes reads them, by YAML 1.1: `yes` is true, `012` is ten and `1_000` is a thousand.
// JSON's scalars are a subset.
ValueType TypeOfPlainScalar(std::string_view text);
std::optional<bool> PlainBoolean(std::string_view text);
std::optional<std::int64_t> PlainInteger(std::string_view text);
std::optional<double> PlainNumber(std::string_view text);

// A value of a document, without spaces.
std::string WriteJson(const Document& document, ValueId id);

}  // namespace fakefleet
