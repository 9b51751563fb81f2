#pragma once

#include <string_view>

namespace fakefleet {

// Two nodes of 4 GPUs, and three pods that each want 3 for ever: the last stays Pending.
inline constexpr std::string_view kCrowded = R"(apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: crowded}
spec:
  pools:
  - {name: gpu, count: 2, cpu: 32, memory: 128Gi, resources: {nvidia.com/gpu: 4}}
  workloads:
  - name: train
    count: 3
    arrival: {every: 1m}
    template:
      apiVersion: v1
      kind: Pod
      spec:
        containers: [{name: main, image: app, resources: {limits: {cpu: 1, nvidia.com/gpu: 3}}}]
)";

// A further document, which earns a warning that names its kind.
inline constexpr std::string_view kUnknownKind =
    "---\n{apiVersion: example.com/v1, kind: Gadget, metadata: {name: g}}\n";

}  // namespace fakefleet
