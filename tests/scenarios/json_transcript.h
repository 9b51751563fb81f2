#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "models/core/check.h"
#include "scenarios/document/parsers.h"

namespace fakefleet {

// All that a reader can learn of a value.
inline std::string DescribeValue(const Document& document, ValueId id) {
  std::string text = fmt::format("({} line {} at {} <{}> <{}>", static_cast<int>(document.Type(id)), document.Line(id),
                                 document.Position(id), document.Key(id), document.Text(id));
  for (const ValueId member : document.MembersOf(id)) {
    Check(document.Parent(member) == id, "a member knows its parent");
    text += DescribeValue(document, member);
  }
  return text + ")";
}

// The roots and items as they are handed over, and then the error or the place where reading ended.
inline std::vector<std::string> JsonTranscript(ByteSource& source, decltype(ParseJsonValue)& parse) {
  Document document;
  std::vector<std::string> transcript;
  try {
    parse(source, document, [&](ValueId id) {
      const ValueId parent = document.Parent(id);
      const bool is_item =
          document.Type(parent) == ValueType::kList && (parent == kRootValue || document.Key(parent) == kItemsKey);
      if (id != kRootValue && !is_item) return;
      transcript.push_back(DescribeValue(document, id));
      document.Remove(id);
    });
    transcript.push_back(fmt::format("ended at {}", source.offset()));
  } catch (const MalformedText& malformed) {
    transcript.push_back(fmt::format("error on line {}: {}", malformed.line, malformed.problem));
  }
  return transcript;
}

}  // namespace fakefleet
