#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>

namespace fakefleet {

// The database could not be read or written, as on a full disk. The runs that it held are still there.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The path names something that cannot be a database of this release. It was left untouched.
class StoreRefused : public StoreError {
 public:
  using StoreError::StoreError;
};

class NotADatabase : public StoreRefused {
 public:
  explicit NotADatabase(std::string_view path)
      : StoreRefused(fmt::format("{}: not a fakefleet database; name another file", path)) {}
};

class DamagedDatabase : public StoreRefused {
 public:
  DamagedDatabase(std::string_view path, std::string_view sign)
      : StoreRefused(fmt::format("{}: the database is damaged ({}); restore it, or name another file", path, sign)) {}
};

}  // namespace fakefleet
