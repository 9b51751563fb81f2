#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "scenarios/document/document.h"

namespace fakefleet {

struct TakenMembers {
  std::size_t bytes = 0;  // Before the closing brace or bracket.
  int line = 0;           // Of that.
};

// The JSON parser takes a byte at a time, and a dump has a billion. This fills the map or list that has just been
// opened in `document` from `text`, which follows its opening on `line`, 16 bytes at a time. It only finds where
// values begin and end: the parser still decodes escapes, UTF-8 and fractions, and words every syntax error.
//
// It is all or nothing. It leaves the document as it was if the members are not valid, if they go on past the end of
// `text`, or if they are a root's and have kItemsKey among them, whose items must be handed over one by one.
std::optional<TakenMembers> TakeJsonMembers(std::string_view text, int line, Document& document);

}  // namespace fakefleet
