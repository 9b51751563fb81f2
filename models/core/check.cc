#include "models/core/check.h"

#include <fmt/format.h>

#include <stdexcept>

namespace fakefleet {

void FailCheck(std::string_view broken_promise, std::source_location where) {
  const std::string_view path = where.file_name();
  throw std::logic_error(
      fmt::format("check failed at {}:{}: {}", path.substr(path.rfind('/') + 1), where.line(), broken_promise));
}

}  // namespace fakefleet
