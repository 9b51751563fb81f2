#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/scenario/trace.h"
#include "scenarios/sized/gpu_mix.h"

namespace fakefleet {

// A pod or a controller of a dump that is to be replayed.
struct DumpedObject {
  Document document;
  std::string kind;
};

// Nothing for an object that makes no pods.
std::optional<DumpedObject> KeepForReplay(const Field& object, std::string_view implied_kind);

// The dump's jobs, unbound, each at its creationTimestamp and for as long as it ran. The rows are in the dump's order,
// and their times count from 1970.
struct Replay {
  std::vector<JobVariant> mix;
  Trace trace;
};
Replay ReadReplay(const std::vector<DumpedObject>& dump, const TemplateOverrides& overrides,
                  const WorkloadSurroundings& surroundings);

}  // namespace fakefleet
