#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "scenarios/document/byte_source.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// `implied_kind` is Pod for the items of a PodList, and so on; else it is empty. The field lasts for this call only.
using ObjectHandler = std::function<void(const Field& object, std::string_view implied_kind)>;

// Hands over each object of a YAML stream or a run of JSON values. A List is handed over item by item as it is read, so
// it never sits in memory. A syntax error is reported and ends the reading.
void ReadObjects(ByteSource& source, const std::string& file, Diagnostics& diagnostics, const ObjectHandler& handle);

// The one value that `text` holds, null if it holds none, or nothing after reporting an error. `start` is the place of
// its first line.
std::optional<Document> ParseDocument(std::string_view text, const Location& start, Diagnostics& diagnostics);

}  // namespace fakefleet
