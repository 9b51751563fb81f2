#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "tests/sim/harness.h"

namespace fakefleet {

// Nodes of 8 GPUs and 64 cores, under an ideal control plane.
inline std::string GpuNodes(int count, std::string_view more = "") {
  return ScenarioYaml(
      fmt::format("controlPlane: ideal, pools: [{{name: node, count: {}, cpu: 64, nvidia: {{product: "
                  "NVIDIA-A100-SXM4-80GB}}}}], {}",
                  count, more));
}

// A pod that preempts its way in at 45 minutes, for 10.
inline std::string Urgent(int gpus) {
  return PodYaml("urgent", fmt::format("nvidia.com/gpu: {}", gpus), "fakefleet/submit-at: 45m, fakefleet/duration: 10m",
                 "priority: 9");
}

inline std::string Controller(std::string_view version, std::string_view kind, std::string_view name,
                              std::string_view spec, int gpus, std::string_view annotations = "",
                              std::string_view pod_spec = "") {
  const bool is_job = kind == "Job";
  return fmt::format(
      "apiVersion: {}\nkind: {}\nmetadata: {{name: {}, annotations: {{{}}}}}\n"
      "spec: {{{}, {}template: {{metadata: {{labels: {{app: x}}}}, spec: {{restartPolicy: {}, "
      "containers: [{{name: main, image: app, resources: {{limits: {{nvidia.com/gpu: {}}}}}}}], {}}}}}}}\n---\n",
      version, kind, name, annotations, spec, is_job ? "" : "selector: {matchLabels: {app: x}}, ",
      is_job ? "Never" : "Always", gpus, pod_spec);
}

// An hour's work on workers of 8 GPUs, with a checkpoint halfway.
inline std::string MpiJob(std::string_view name, int workers, std::string_view run_policy = "cleanPodPolicy: All",
                          std::string_view pod_spec = "", std::string_view annotations = "") {
  return fmt::format(
      "apiVersion: kubeflow.org/v2beta1\nkind: MPIJob\n"
      "metadata: {{name: {0}, annotations: {{fakefleet/duration: 1h, fakefleet/checkpoint: 30m, {4}}}}}\n"
      "spec: {{runPolicy: {{{2}}}, mpiReplicaSpecs: {{"
      "Launcher: {{template: {{spec: {{containers: [{{name: main, image: app}}], {3}}}}}}}, "
      "Worker: {{replicas: {1}, template: {{spec: {{containers: "
      "[{{name: main, image: app, resources: {{limits: {{nvidia.com/gpu: 8}}}}}}], {3}}}}}}}}}}}\n---\n",
      name, workers, run_policy, pod_spec, annotations);
}

}  // namespace fakefleet
