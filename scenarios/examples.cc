#include "scenarios/examples.h"

#include <array>

namespace fakefleet {
namespace {

constexpr Example MakeExample(std::string_view name, std::string_view text) {
  constexpr std::string_view kCommentMark = "# ";
  return {.name = name, .summary = text.substr(0, text.find('\n')).substr(kCommentMark.size()), .text = text};
}

constexpr std::array kExamples{
#include "scenarios/example_rows.inc"
};

}  // namespace

std::span<const Example> Examples() { return kExamples; }

}  // namespace fakefleet
