#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace fakefleet {

// An object of the same namespace, as an ownerReference names it.
struct ObjectReference {
  std::string kind;  // With its API group, as in "batch/Job".
  std::string name;
  std::string uid;  // May be empty.
  bool operator==(const ObjectReference&) const = default;
};

// What ties an object of a dump to its controller and to its pods.
struct Lineage {
  ObjectReference self;
  std::optional<ObjectReference> controller;
  std::uint32_t succeeded = 0;  // A Job's status.succeeded.
  bool operator==(const Lineage&) const = default;
};

}  // namespace fakefleet
