#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "scenarios/document/byte_source.h"
#include "scenarios/document/document.h"

namespace fakefleet {

// Called when a root is complete, or a value up to kReportedDepth levels below one. It may remove that value, and
// must remove a root.
using ValueHandler = std::function<void(ValueId)>;
inline constexpr std::size_t kReportedDepth = 2;

// Both add what they read to `document`, and throw MalformedText.
void ParseJsonValue(ByteSource& source, Document& document, const ValueHandler& completed);
void ParseYamlStream(ByteSource& source, Document& document, const ValueHandler& completed);

// A value of a document, without spaces.
std::string WriteJson(const Document& document, ValueId id);

}  // namespace fakefleet
