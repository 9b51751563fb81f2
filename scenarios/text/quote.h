#pragma once

#include <span>
#include <string>
#include <string_view>

namespace fakefleet {

// A user's text in double quotes, cut short if it is long, for a message.
std::string Quote(std::string_view text);

// The text with its control characters spelt out, so that it stays on one line and cannot steer a terminal.
std::string Printable(std::string_view text);

// What to do about a `word` that is not among `known`: it names the nearest, or else lists them.
std::string Suggest(std::string_view word, std::span<const std::string_view> known);

}  // namespace fakefleet
