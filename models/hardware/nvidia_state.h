#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace fakefleet {

using MigCounts = std::map<std::string, std::int32_t>;  // Instances of one card, by profile.

struct MigCard {
  bool enabled = false;
  MigCounts instances;  // They fit the card. Profiles are spelt as the driver does, and no count is zero.
  auto operator<=>(const MigCard&) const = default;
};

using MigLayout = std::vector<MigCard>;  // By GPU index.

// The MIG layout and the health of a node's cards, and how far mig-manager has come.
struct NvidiaState {
  enum class Step : std::uint8_t { kIdle, kPartitioning, kPluginStarting };

  MigLayout layout;
  std::string mig_config;  // The value of the label.
  std::string mig_error;   // Why the last change failed; empty if it did not.
  Step step = Step::kIdle;
  // What partitioning will end in. Empty at other steps.
  MigLayout next_layout;
  std::string next_error;
  std::set<std::int32_t> failed_gpus;  // Those that have had a critical XID since the plugin started.
  std::set<std::int32_t> dead_gpus;    // Those on which nothing runs since a fatal one, whatever the plugin offers.

  auto operator<=>(const NvidiaState&) const = default;
};

}  // namespace fakefleet
