#pragma once

#include <cstdint>
#include <memory>

#include "sim/scheduler/index/slots.h"

namespace fakefleet {

// Slots, counted only on the nodes that the filters by neighbours allow as things stand.
class NeighbourRoom {
 public:
  // Both must outlive it.
  NeighbourRoom(Framework& framework, Slots& slots);
  NeighbourRoom(const NeighbourRoom&) = delete;
  NeighbourRoom& operator=(const NeighbourRoom&) = delete;
  ~NeighbourRoom();

  // Whether those nodes have slots for so many pods; one each, if the pods keep apart.
  bool Holds(ShapeId shape, std::int64_t pods);

 private:
  struct Memory;

  Framework& framework_;
  Slots& slots_;
  std::unique_ptr<Memory> memory_;  // Made when first needed.
};

}  // namespace fakefleet
