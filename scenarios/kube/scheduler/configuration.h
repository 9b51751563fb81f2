#pragma once

#include <memory>
#include <string_view>

#include "models/kube/extenders.h"
#include "models/kube/scheduler_config.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// A KubeSchedulerConfiguration, with kube-scheduler's defaults and validation. It has at least one profile.
SchedulerConfig ReadSchedulerConfig(const Field& object);

// The `extenders` of a KubeSchedulerConfiguration, or null if none can be asked anything. The resources that they take
// over from the scheduler are noted in `scheduler`.
std::shared_ptr<const ExtenderConfig> ReadExtenders(const Field& list, SchedulerConfig& scheduler);

// Applies a profile's `plugins` to the default set: which filter, which score and with what weight.
void ReadPlugins(const Field& field, SchedulerProfile& profile);

// Warns if kube-scheduler 1.34 has no plugin of this name.
void WarnIfUnknownPlugin(const Field& where, std::string_view name);

// Applies a profile's `pluginConfig`: the arguments of each plugin.
void ReadPluginConfig(const Field& field, SchedulerProfile& profile);

}  // namespace fakefleet
