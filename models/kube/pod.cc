#include "models/kube/pod.h"

#include <algorithm>
#include <array>

namespace fakefleet {
namespace {

void AddTo(Resources& sum, const Resources& more) {
  // Saturating, since a pod may list any number of containers.
  for (const auto& [name, amount] : more) sum[name] = std::min(sum[name] + amount, kLargestAmount * 2);
}

void RaiseTo(Resources& peak, const Resources& other) {
  for (const auto& [name, amount] : other) peak[name] = std::max(peak[name], amount);
}

Resources Aggregate(const PodTemplate& pod, const Resources& when_omitted) {
  Resources running;
  Resources peak;
  for (const Container& container : pod.containers) {
    Resources requests = container.requests;
    requests.insert(when_omitted.begin(), when_omitted.end());
    if (container.kind == ContainerKind::kInit) {
      AddTo(requests, running);  // So far only the sidecars listed before it run.
      RaiseTo(peak, requests);
    } else {
      AddTo(running, requests);
    }
  }
  RaiseTo(peak, running);
  AddTo(peak, pod.overhead);
  return peak;
}

}  // namespace

std::string_view Name(PodPhase phase) {
  constexpr std::array<std::string_view, 4> kNames{"Pending", "Running", "Succeeded", "Failed"};
  return kNames[static_cast<std::size_t>(phase)];
}

Resources TotalRequests(const PodTemplate& pod) { return Aggregate(pod, {}); }

Resources NonZeroRequests(const PodTemplate& pod) {
  return Aggregate(pod, {{std::string(kCpu), Amount{100}}, {std::string(kMemory), Amount{200 << 20}}});
}

}  // namespace fakefleet
