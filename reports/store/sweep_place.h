#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace fakefleet {

// A run's place in a sweep. It is stored with the run, so that a sweep can be resumed, merged and reported from the
// database alone.
struct SweepPlace {
  std::string id;    // The same for the same inputs, flags and version, whatever the shard, threads or output.
  std::string kind;  // compare, scale or capacity
  // A run is the same run if it has the same id and index. A search, which cannot know its total, has 0.
  std::uint64_t index = 0, total = 0;
  std::string arm;                                         // What is compared: a policy, a variant's name, or both.
  std::vector<std::pair<std::string, std::string>> point;  // Each varied path, with its value as written.
  std::string question;                                    // JSON that the command keeps for its report: --by, targets.
  std::uint64_t shards = 1;  // How many shared the sweep. A run belongs to shard `index % shards`.
};

}  // namespace fakefleet
