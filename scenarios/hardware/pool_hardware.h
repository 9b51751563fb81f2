#pragma once

#include "models/hardware/hardware.h"
#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"
#include "scenarios/document/input_file.h"
#include "scenarios/hardware/configuration.h"
#include "scenarios/hardware/presets.h"

namespace fakefleet {

// In rising order of precedence: the base, the cluster's configuration, the pool's labels and its fields. Takes out of
// `labels` those that the hardware then stands for.
Hardware ReadPoolHardware(const Field& pool, const PoolBase& base, const ClusterSoftware& software, Labels& labels,
                          InputLog& log);

// The Node without what is true of it alone. Its NVIDIA cards become hardware if its labels account for what it offers,
// or if `pool` goes on to describe them. Otherwise they stay plain counts, with a warning.
PoolBase BaseLike(const NodeGroup& object, const Field& pool, const ClusterSoftware& software,
                  const TopologyLabels& topology);

// A pool's `runtime`, key by key over what the toolkit makes of it. `seen` is the engine that the input's Nodes run.
ContainerRuntime ReadRuntime(const Field& field, const ContainerToolkit& toolkit, const Labels& labels,
                             std::optional<RuntimeEngine> seen);

}  // namespace fakefleet
