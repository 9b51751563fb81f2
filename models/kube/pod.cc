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

template <typename AmountsOf>
Resources Aggregate(const PodTemplate& pod, AmountsOf amounts_of) {
  Resources running;
  Resources peak;
  for (const Container& container : pod.containers) {
    Resources requests = amounts_of(container);
    if (container.kind == ContainerKind::kInit) {
      AddTo(requests, running);  // So far only the sidecars listed before it run.
      RaiseTo(peak, requests);
    } else {
      AddTo(running, requests);
    }
  }
  RaiseTo(peak, running);
  return peak;
}

Resources Replaced(Resources totals, const Resources& of_pod) {
  for (const auto& [name, amount] : of_pod) totals[name] = amount;
  return totals;
}

Resources Reserved(const PodTemplate& pod, const Resources& when_omitted, const Resources& of_pod) {
  const auto requests_of = [&](const Container& container) {
    Resources requests = container.requests;
    requests.insert(when_omitted.begin(), when_omitted.end());
    return requests;
  };
  Resources total = Replaced(Aggregate(pod, requests_of), of_pod);
  AddTo(total, pod.overhead);
  return total;
}

}  // namespace

std::string_view Name(PodPhase phase) {
  constexpr std::array<std::string_view, 4> kNames{"Pending", "Running", "Succeeded", "Failed"};
  return kNames[static_cast<std::size_t>(phase)];
}

Resources TotalRequests(const PodTemplate& pod) { return Reserved(pod, {}, pod.resources.requests); }

Resources NonZeroRequests(const PodTemplate& pod) {
  Resources stand_ins = StandInRequests();
  // Beside pod-level requests, they serve only for what is stated nowhere.
  if (!pod.resources.requests.empty()) {
    for (const auto& stated : TotalRequests(pod)) stand_ins.erase(stated.first);
  }
  return Reserved(pod, stand_ins, pod.resources.requests);
}

Resources ScoredRequests(const PodTemplate& pod) { return Reserved(pod, StandInRequests(), {}); }

Resources StandInRequests() { return {{std::string(kCpu), Amount{100}}, {std::string(kMemory), Amount{200 << 20}}}; }

Resources ContainerRequests(const PodTemplate& pod) {
  return Aggregate(pod, [](const Container& container) { return container.requests; });
}

RequestsAndLimits StatedBy(const Container& container, const PodTemplate& pod) {
  RequestsAndLimits stated{container.requests, container.limits};
  if (pod.gpu_milli > 0) stated.requests.erase(pod.gpu_resource);
  for (const auto& request : stated.requests) {
    if (!MayOvercommit(request.first)) stated.limits.insert(request);
  }
  return stated;
}

RequestsAndLimits StatedTotals(const PodTemplate& pod) {
  const auto total = [&](Resources RequestsAndLimits::* side) {
    return Replaced(Aggregate(pod, [&](const Container& each) { return StatedBy(each, pod).*side; }),
                    pod.resources.*side);
  };
  return {total(&RequestsAndLimits::requests), total(&RequestsAndLimits::limits)};
}

std::vector<Toleration> ExtendedResourceTolerations(const PodTemplate& pod) {
  std::vector<Toleration> tolerations;
  for (const auto& [name, amount] : StatedTotals(pod).requests) {
    if (!IsExtendedResource(name)) continue;
    tolerations.push_back({.key = name, .any_value = true, .effect = TaintEffect::kNoSchedule});
  }
  return tolerations;
}

}  // namespace fakefleet
