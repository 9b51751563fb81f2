#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/scenario/workload.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/objects.h"

namespace fakefleet {

// Reads a `template`, inline or from its file.
using TemplateReader =
    std::function<std::optional<Workload>(const Field& manifest, const TemplateOverrides& overrides)>;

// A Scenario's `workloads`, without those of no copies. `until` is the Scenario's.
std::vector<Workload> ReadWorkloads(const Field& workloads, std::optional<Duration> until,
                                    const TemplateReader& read_template);

// Reports each entry of `workloads` that would make a copy with the name of a manifest's job. `all` has both sorts.
void CheckCopyNames(const Field& workloads, std::span<const Workload> all);

}  // namespace fakefleet
