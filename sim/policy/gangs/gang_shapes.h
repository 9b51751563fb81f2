#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/cluster/pod.h"

namespace fakefleet {

enum class GangShapeId : std::uint32_t {};

// What a gang waits for. If one gang of a shape does not fit, none does.
struct GangShape {
  struct Part {
    ShapeId shape{};
    NodeId only_node = kNo<NodeId>;
    std::uint32_t pods = 0;
    auto operator<=>(const Part&) const = default;
  };

  std::vector<Part> parts;
  std::uint32_t needed = 1;   // How many of the pods must be placed at once.
  std::uint32_t minimum = 1;  // The gang's, which counts the pods that it has already placed.
  auto operator<=>(const GangShape&) const = default;
};

class GangShapes {
 public:
  // It must outlive this.
  explicit GangShapes(const Pods& pods) : pods_(pods) {}

  // Like pods must be next to each other.
  GangShapeId Intern(std::span<const PodId> waiting, std::uint32_t needed, std::uint32_t minimum);
  // The reference stays valid.
  [[nodiscard]] const GangShape& operator[](GangShapeId id) const { return *shapes_[id]; }

 private:
  GangShapeId LookUp(std::span<const PodId> waiting, std::uint32_t needed, std::uint32_t minimum);

  const Pods& pods_;
  std::map<GangShape, GangShapeId> ids_;
  IdVector<GangShapeId, const GangShape*> shapes_;
  IdVector<ShapeId, std::optional<GangShapeId>> of_lone_pod_;
  GangShape sought_;
};

}  // namespace fakefleet
