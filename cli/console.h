#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <string_view>

namespace fakefleet {

// The standard streams.
struct Console {
  std::istream* in = nullptr;
  std::ostream* out = nullptr;
  std::ostream* err = nullptr;
  bool err_is_terminal = false;

  // To standard output, as it is. Whoever made the text has made the user's part of it harmless.
  void Print(std::string_view text) const;
  // One line on standard error, made harmless.
  void Complain(std::string_view line) const;
  void Warn(std::span<const std::string> warnings) const;
};

}  // namespace fakefleet
