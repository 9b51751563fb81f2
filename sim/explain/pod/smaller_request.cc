#include <fmt/format.h>

#include <algorithm>

#include "sim/explain/pod/edit.h"

namespace fakefleet {
namespace {

// Takes from the last containers first. An init container runs beside the sidecars listed before it.
void CapRequest(PodTemplate& pod, const std::string& resource, Amount most) {
  Amount left = std::max(most - AmountOf(pod.overhead, resource), Amount{});
  for (Container& container : pod.containers) {
    const auto request = container.requests.find(resource);
    if (request == container.requests.end()) continue;
    request->second = std::min(request->second, left);
    if (container.kind != ContainerKind::kInit) left -= request->second;
  }
}

}  // namespace

void ShrinkRequests(const PendingPod& pod, Plan& plan) {
  Cluster& cluster = pod.cluster();
  for (const auto& request : TotalRequests(plan.edited)) {
    const std::string& name = request.first;
    const Amount need = request.second;
    if (need == Amount{}) continue;
    const Amount free = cluster.Free(plan.node, cluster.ResourceNamed(name));
    // Doing without a resource altogether is no small change.
    if (free >= need || free <= AmountOf(plan.edited.overhead, name)) continue;
    plan.Add({.kind = "smaller-request",
              .words = fmt::format("ask for {} {} instead of {}", FormatQuantity(name, free), name,
                                   FormatQuantity(name, need)),
              .apply = [name, free](PodTemplate& spec) { CapRequest(spec, name, free); },
              .subject = name,
              .loss = 1 - static_cast<double>(free.value) / static_cast<double>(need.value)});
  }
}

}  // namespace fakefleet
