#pragma once

#include "models/kube/scheduler_config.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// Applies a profile's `pluginConfig`: the arguments of each plugin.
void ReadPluginConfig(const Field& field, SchedulerProfile& profile);

}  // namespace fakefleet
