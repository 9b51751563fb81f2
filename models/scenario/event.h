#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "models/core/time.h"
#include "models/hardware/nvidia.h"

namespace fakefleet {

struct XidEvent {
  std::int32_t gpu = 0, code = 0;
};

// A null value removes the label. The hostname label cannot be changed.
struct LabelEvent {
  std::map<std::string, std::optional<std::string>> labels;
};

// An entry of a Scenario's `events`.
struct NodeEvent {
  enum class Scope : std::uint8_t { kNode, kPool, kRack };

  std::string place;  // FILE:LINE
  SimTime at{};
  Scope scope = Scope::kNode;
  std::string target;  // The name of the node or pool, or the value of the rack label. It exists.
  std::variant<XidEvent, MigConfig, LabelEvent> action;
};

}  // namespace fakefleet
