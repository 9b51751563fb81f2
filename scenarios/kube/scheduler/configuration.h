#pragma once

#include <memory>

#include "models/kube/extenders.h"
#include "models/kube/scheduler_config.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// A KubeSchedulerConfiguration, with kube-scheduler's defaults and validation. It has at least one profile.
SchedulerConfig ReadSchedulerConfig(const Field& object);

// The `extenders` of a KubeSchedulerConfiguration, or null if none can be asked anything. The resources that they take
// over from the scheduler are noted in `scheduler`.
std::shared_ptr<const ExtenderConfig> ReadExtenders(const Field& list, SchedulerConfig& scheduler);

}  // namespace fakefleet
