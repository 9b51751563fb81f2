#pragma once

#include <source_location>
#include <string_view>

namespace fakefleet {

// Throws std::logic_error, which names the place. For bugs only: bad input gets an InputError.
[[noreturn]] void FailCheck(std::string_view broken_promise,
                            std::source_location where = std::source_location::current());

// An assertion that stays on in every build.
inline void Check(bool holds, std::string_view promise, std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]]
    FailCheck(promise, where);
}

}  // namespace fakefleet
