#pragma once

#include <optional>
#include <string_view>

#include "scenarios/document/field.h"
#include "scenarios/kube/workloads/builder.h"

namespace fakefleet {

// A kind that has an effect. It has one of the two readers.
struct Kind {
  std::string_view name, api_version;
  void (*read)(const Field& object, std::string_view kind, Inventory& inventory) = nullptr;
  // Adds the pod templates to the inventory's drafts, and leaves the workload's name to the caller.
  ManifestWorkload (*read_workload)(WorkloadBuilder& builder) = nullptr;
};

// Null for a kind that has no effect. An empty `api_version` fits any.
const Kind* FindKind(std::string_view api_version, std::string_view name);

struct NearestKind {
  const Kind* kind = nullptr;
  bool is_slip = false;  // It is so near that no other program's kind can be meant.
};

// For a kind that FindKind does not know.
std::optional<NearestKind> FindNearestKind(std::string_view api_version, std::string_view name);

// Reports an error if the input already has an object of this kind and name.
void ClaimName(const Field& object, std::string_view kind, std::string_view name, Inventory& inventory);

}  // namespace fakefleet
