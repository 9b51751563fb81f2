#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "models/core/time.h"
#include "models/hardware/nvidia.h"
#include "models/kube/constraints.h"

namespace fakefleet {

struct XidEvent {
  std::int32_t gpu = 0, code = 0;
};

// A null value removes the label. The hostname label cannot be changed.
struct LabelEvent {
  std::map<std::string, std::optional<std::string>> labels;
};

struct TaintEvent {
  TaintChanges taints;
};

struct FailEvent {
  Duration length = kForever;
};

struct CordonEvent {
  Duration length = kForever;  // 0 lifts any cordon.
};

struct DrainEvent {
  Duration each{};
  std::uint32_t max_unavailable = 1;
};

struct ScaleEvent {
  std::uint32_t count = 0;
};

// Of each card, busy or idle.
struct GpuFaultModel {
  Duration gpu_mtbf{}, repair{};
};

// An entry of a Scenario's `events`.
struct NodeEvent {
  enum class Scope : std::uint8_t { kNode, kPool, kRack };

  std::string place;  // FILE:LINE
  SimTime at{};
  Scope scope = Scope::kNode;
  std::string target;  // The name of the node or pool, or the value of the rack label. It exists.
  std::variant<XidEvent, MigConfig, LabelEvent, TaintEvent, FailEvent, CordonEvent, DrainEvent, ScaleEvent> action;
};

}  // namespace fakefleet
