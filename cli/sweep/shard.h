#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace fakefleet {

// One process's share of a sweep: every `count`th run, so that large and small cases are spread evenly.
struct Shard {
  std::uint64_t index = 0, count = 1;

  [[nodiscard]] bool Owns(std::uint64_t run) const { return run % count == index; }
  bool operator==(const Shard&) const = default;
};

// The value of a variable, or null, as getenv gives it.
using Environment = std::function<const char*(const char* name)>;

// What --shard says or, without it, the launcher's variables. Absent if this process has the whole sweep. Throws
// UsageError.
std::optional<Shard> FindShard(const std::optional<std::string>& flag, const Environment& environment);

// NAME-LABEL.db for NAME.db.
std::string ShardPath(std::string_view database, std::string_view label);

}  // namespace fakefleet
