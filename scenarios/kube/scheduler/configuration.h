#pragma once

#include "models/kube/scheduler_config.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// A KubeSchedulerConfiguration, with kube-scheduler's defaults and validation. It has at least one profile.
SchedulerConfig ReadSchedulerConfig(const Field& object);

}  // namespace fakefleet
