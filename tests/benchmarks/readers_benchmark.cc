#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>

#include "scenarios/load.h"
#include "tests/benchmarks/scratch_file.h"

namespace fakefleet {
namespace {

constexpr int kPodsPerNode = 8;

// How to write a dump. A node is formatted with its number, and a pod with its own and its node's.
struct DumpFormat {
  std::string_view file, opening, node, pod, separator, closing;
};

constexpr DumpFormat kJson{
    .file = "dump.json",
    .opening = R"({"apiVersion": "v1", "items": [)",
    .node = R"({{"apiVersion": "v1", "kind": "Node",
  "metadata": {{"name": "node-{0}", "labels": {{"kubernetes.io/hostname": "node-{0}"}}}},
  "status": {{"allocatable": {{"cpu": "96", "memory": "1Ti", "pods": "110", "nvidia.com/gpu": "8"}}}}}})",
    .pod = R"({{"apiVersion": "v1", "kind": "Pod",
  "metadata": {{"name": "pod-{0}", "namespace": "default", "labels": {{"app": "train"}}}},
  "spec": {{"nodeName": "node-{1}", "containers": [{{"name": "main", "image": "train:1",
    "resources": {{"requests": {{"cpu": "500m", "memory": "16Gi"}}, "limits": {{"nvidia.com/gpu": "1"}}}}}}]}},
  "status": {{"phase": "Running"}}}})",
    .separator = ",\n",
    .closing = R"(], "kind": "List"})",
};

constexpr DumpFormat kYaml{
    .file = "dump.yaml",
    .opening = "apiVersion: v1\nitems:\n",
    .node = R"(- apiVersion: v1
  kind: Node
  metadata:
    name: node-{0}
    labels:
      kubernetes.io/hostname: node-{0}
  status:
    allocatable: {{cpu: "96", memory: 1Ti, pods: "110", nvidia.com/gpu: "8"}})",
    .pod = R"(- apiVersion: v1
  kind: Pod
  metadata:
    name: pod-{0}
    namespace: default
    labels:
      app: train
  spec:
    nodeName: node-{1}
    containers:
    - name: main
      image: train:1
      resources:
        requests: {{cpu: 500m, memory: 16Gi}}
        limits: {{nvidia.com/gpu: "1"}}
  status:
    phase: Running)",
    .separator = "\n",
    .closing = "\nkind: List\n",
};

std::string Dump(const DumpFormat& format, std::int64_t nodes) {
  std::vector<std::string> items;
  items.reserve(nodes * (1 + kPodsPerNode));
  for (std::int64_t node = 0; node < nodes; ++node) items.push_back(fmt::format(fmt::runtime(format.node), node));
  for (std::int64_t pod = 0; pod < nodes * kPodsPerNode; ++pod)
    items.push_back(fmt::format(fmt::runtime(format.pod), pod, pod / kPodsPerNode));
  return fmt::format("{}{}{}", format.opening, fmt::join(items, format.separator), format.closing);
}

// A List of so many full nodes and their pods, from the file to a validated Scenario.
void LoadDump(benchmark::State& state, const DumpFormat& format) {
  const ScratchFile file(format.file);
  const std::string dump = Dump(format, state.range(0));
  std::ofstream(file.path()) << dump;
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(Load({.inputs = {file.path()}}));
  state.SetBytesProcessed(state.iterations() * std::ssize(dump));
  state.SetItemsProcessed(state.iterations() * state.range(0) * (1 + kPodsPerNode));
}
BENCHMARK_CAPTURE(LoadDump, json, kJson)->Arg(500)->Arg(5000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(LoadDump, yaml, kYaml)->Arg(500)->Arg(5000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace fakefleet
