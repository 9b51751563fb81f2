#include "scenarios/kube/node_object.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "fake_devices/node_object.h"
#include "models/hardware/gpu_vendors.h"
#include "models/scenario/limits.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"

namespace fakefleet {
namespace {

void ReadImages(const Field& images, NodeTemplate& node) {
  for (const Field& image : images.Items()) {
    image.DoubtKeysBut({"names", "sizeBytes"});
    const std::int64_t bytes = image["sizeBytes"].Integer(0, kLargestAmount.value).value_or(0);
    for (std::string& name : image["names"].Texts()) node.image_bytes.emplace(std::move(name), bytes);
  }
}

// The scheduler reads taints and never conditions, so a condition alone keeps no pod away.
void ReadReadiness(const Field& conditions, NodeTemplate& node) {
  const bool tainted = std::ranges::any_of(node.taints, [](const Taint& taint) {
    return taint.key == "node.kubernetes.io/not-ready" || taint.key == "node.kubernetes.io/unreachable";
  });
  for (const Field& condition : conditions.Items()) {
    if (TextOrEmpty(condition["type"]) != "Ready" || condition["status"].Scalar().value_or("True") == "True") continue;
    node.is_ready = false;
    if (!tainted)
      condition.Warn("a Node is not Ready but takes pods, since it lacks the taint node.kubernetes.io/not-ready");
  }
}

}  // namespace

Labels ReadNodeLabels(const Field& field) {
  constexpr std::string_view kPolicies = "telemetry.aware.scheduling.";
  Labels labels = ReadLabels(field);
  for (auto label = labels.lower_bound(kPolicies); label != labels.end() && label->first.starts_with(kPolicies);
       ++label) {
    if (label->first.find("/gas-") == std::string::npos) continue;
    Assume(field[label->first], RunsGpuAwareScheduling,
           "GPU Aware Scheduling's node labels are not modelled: no card or tile is disabled or preferred",
           "remove the label, and any card that it disables");
  }
  return labels;
}

Resources ReadNodeResources(const Field& field) {
  Resources resources = ReadResources(field);
  for (const auto& [name, amount] : resources) {
    if (amount.value <= kMostDevices || VendorNamesOfGpu(name) == nullptr) continue;
    if (amount.value > kMostGpuIdsPerNode) {
      field[name].Error(fmt::format("{} GPUs on a node are past the limit of {}", amount.value, kMostGpuIdsPerNode),
                        "check the number and its suffix");
    } else {
      Assume(field[name], RunsJobs,
             fmt::format(
                 "more than {} GPUs on a node are booked as an amount without cards, so the GPU metrics leave them out",
                 kMostDevices),
             "state the number of cards");
    }
  }
  return resources;
}

NodeTemplate ReadNode(const Field& object) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  const Field spec = object["spec"];
  const Field status = object["status"];
  spec.DoubtKeysBut({"taints", "unschedulable", "podCIDR", "podCIDRs", "providerID", "configSource", "externalID"});
  status.DoubtKeysBut({"capacity", "allocatable", "images", "conditions", "addresses", "daemonEndpoints", "nodeInfo",
                       "phase", "volumesInUse", "volumesAttached", "config", "runtimeHandlers", "features"});
  NodeTemplate node{.labels = ReadNodeLabels(object["metadata"]["labels"]),
                    .taints = ReadTaints(spec["taints"]),
                    .unschedulable = spec["unschedulable"].Boolean().value_or(false),
                    .capacity = ReadNodeResources(status["capacity"])};
  const Field allocatable = status["allocatable"];
  node.allocatable = allocatable ? ReadNodeResources(allocatable) : node.capacity;
  if (node.capacity.empty()) node.capacity = node.allocatable;
  if (!node.allocatable.contains(kPods)) {
    allocatable.Warn("a Node that does not list \"pods\" among its resources takes none; add pods: 110");
  }
  ReadImages(status["images"], node);
  ReadReadiness(status["conditions"], node);
  return node;
}

}  // namespace fakefleet
