#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fake_devices/kubelet/claim.h"
#include "fake_devices/kubelet/device_table.h"
#include "fake_devices/kubelet/topology_manager.h"

namespace fakefleet {
namespace {

using ContainerRequest = AdmissionRequest::ContainerRequest;

std::size_t CountOf(const ContainerRequest& container, const Claim& claim) {
  return static_cast<std::size_t>(AmountOf(container.amounts, claim.range().resource).value);
}

// The most that the pod's containers use at one time.
std::size_t CountOf(const AdmissionRequest& request, const Claim& claim) {
  std::size_t running = 0;
  std::size_t peak = 0;
  for (const ContainerRequest& container : request.containers) {
    const std::size_t now = running + CountOf(container, claim);
    peak = std::max(peak, now);
    if (container.kind != ContainerKind::kInit) running = now;
  }
  return peak;
}

// In id order.
std::vector<Claim> ClaimsOf(const DeviceTable& table, const AdmissionRequest& request, const DeviceBits& in_use) {
  std::vector<Claim> claims;
  for (const DeviceRange& range : table.ranges()) {
    const auto asks = [&](const ContainerRequest& container) { return container.amounts.contains(range.resource); };
    if (std::ranges::any_of(request.containers, asks)) claims.emplace_back(table, range, in_use);
  }
  return claims;
}

Admission Admitted(std::span<const Claim> claims) {
  Admission admission;
  for (const Claim& claim : claims) {
    for (const std::size_t position : claim.held()) admission.devices.push_back(claim.range().Id(position));
  }
  return admission;
}

Admission AllocationRefusal(const DeviceRange& range, std::string_view cause) {
  std::string advice;
  if (cause.starts_with("rpc error")) {
    advice = fmt::format("the plugin of {} refuses the request", range.resource);
    if (cause.find("shared resources") != std::string_view::npos) {
      advice += "; ask for 1, or set failRequestsGreaterThanOne: false in the pool's nvidia.sharing";
    }
  } else {
    advice = fmt::format(
        "the node has too few free {} ({} of its {} are healthy), and a pod that is already bound does not wait; "
        "ask for fewer, or remove nodeName so that the scheduler finds room",
        range.resource, range.healthy, range.size);
  }
  return {.fate = Admission::Fate::kRefused,
          .reason = "UnexpectedAdmissionError",
          .message = fmt::format("Allocate failed due to {}, which is unexpected", cause),
          .advice = std::move(advice)};
}

// `Asker` is the pod or one container, as the scope has it.
template <typename Asker>
std::optional<NumaMask> AlignFor(const Asker& asker, std::span<const Claim> claims, TopologyPolicy policy,
                                 std::size_t numa_nodes) {
  std::vector<NumaDemand> demands;
  for (const Claim& claim : claims) {
    const std::size_t count = CountOf(asker, claim);
    if (const auto demand = count > 0 ? claim.Demand(count) : std::nullopt) demands.push_back(*demand);
  }
  return Align(policy, numa_nodes, demands);
}

template <typename Asker>
Admission TopologyRefusal(const Asker& asker, std::span<const Claim> claims, TopologyPolicy policy,
                          std::size_t numa_nodes) {
  std::vector<std::string> needs;
  bool is_short = false;
  for (const Claim& claim : claims) {
    const std::size_t count = CountOf(asker, claim);
    if (const auto demand = count > 0 ? claim.Demand(count) : std::nullopt) {
      is_short |= std::reduce(demand->usable.begin(), demand->usable.end(), std::size_t{0}) < count;
      needs.push_back(fmt::format("{} {} (free by NUMA node: {})", count, claim.range().resource,
                                  fmt::join(std::span(demand->usable).first(numa_nodes), ", ")));
    }
  }
  const std::string_view rule = policy == TopologyPolicy::kSingleNumaNode
                                    ? "single-numa-node wants one NUMA node to hold"
                                    : "restricted wants the same, fewest possible NUMA nodes to hold";
  std::string_view fix =
      "set the pool's kubelet.topologyManagerPolicy to best-effort, under which any pod may be misaligned";
  if (is_short) {
    fix = "under any policy the node has too few free; ask for fewer, or let the scheduler find room";
  } else if (AlignFor(asker, claims, TopologyPolicy::kRestricted, numa_nodes)) {
    fix = "set the pool's kubelet.topologyManagerPolicy to restricted";
  }
  return {.fate = Admission::Fate::kRefused,
          .reason = "TopologyAffinityError",
          .message = "Resources cannot be allocated with Topology locality",
          .advice = fmt::format("the policy {} {}, which the scheduler does not know; {}", rule,
                                fmt::join(needs, " and "), fix)};
}

}  // namespace

Admission AllocateDevices(const DeviceTable& table, const KubeletConfig& config, const AdmissionRequest& request,
                          const DeviceBits& in_use, std::span<const DeviceId> pinned) {
  std::vector<Claim> claims = ClaimsOf(table, request, in_use);
  for (Claim& claim : claims) claim.Pin(pinned);
  if (request.is_already_running) {
    for (Claim& claim : claims) claim.TakeWhatIsLeft(CountOf(request, claim));
    return Admitted(claims);
  }

  const TopologyPolicy policy = config.topology_policy;
  const std::size_t numa_nodes = table.numa_nodes().size();
  const bool aligns = policy != TopologyPolicy::kNone && numa_nodes <= kMostNumaNodes;
  std::optional<NumaMask> mask = 0;
  if (aligns && config.pod_scope) mask = AlignFor(request, claims, policy, numa_nodes);
  if (!mask) return TopologyRefusal(request, claims, policy, numa_nodes);

  for (const ContainerRequest& container : request.containers) {
    if (aligns && !config.pod_scope) mask = AlignFor(container, claims, policy, numa_nodes);
    if (!mask) return TopologyRefusal(container, claims, policy, numa_nodes);
    for (Claim& claim : claims) {
      const std::size_t count = CountOf(container, claim);
      if (count == 0) continue;
      if (const auto cause = claim.Take(container.kind, count, *mask)) return AllocationRefusal(claim.range(), *cause);
    }
  }
  return Admitted(claims);
}

}  // namespace fakefleet
