#pragma once

#include <string_view>

#include "models/kube/scheduler_config.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// Applies a profile's `plugins` to the default set: which filter, which score and with what weight.
void ReadPlugins(const Field& field, SchedulerProfile& profile);

// Warns if kube-scheduler 1.34 has no plugin of this name.
void WarnIfUnknownPlugin(const Field& where, std::string_view name);

// Applies a profile's `pluginConfig`: the arguments of each plugin.
void ReadPluginConfig(const Field& field, SchedulerProfile& profile);

}  // namespace fakefleet
