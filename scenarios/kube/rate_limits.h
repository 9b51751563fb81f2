#pragma once

#include "models/scenario/api_client.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// The `clientConnection` of kube-scheduler's configuration or of Kueue's.
void ReadClientConnection(const Field& field, RequestRate& rate);

// Returns whether the ConfigMap is that of Kueue's manager.
bool ReadKueueConfigMap(const Field& config_map, ControlPlaneLimits& limits);

// If this Pod or Deployment runs a program of the control plane: its --kube-api-qps and --kube-api-burst.
void ReadProgramFlags(const Field& object, std::string_view name, ControlPlaneLimits& limits);

// The settings in a Scenario's `controlPlane`, if that is a map. They replace what `limits` has from other objects.
void ReadControlPlaneSettings(const Field& field, ControlPlaneLimits& limits);

}  // namespace fakefleet
