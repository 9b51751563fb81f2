#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/core/nearest.h"
#include "sim/explain/changes/edit.h"

namespace fakefleet {
namespace {

std::string_view Domain(std::string_view name) { return name.substr(0, name.find('/')); }
std::string_view Device(std::string_view name) { return name.substr(name.find('/') + 1); }

// From one vendor, or the same device from another, or a slip of the finger.
bool AreAlike(std::string_view asked, std::string_view offered) {
  return Domain(asked) == Domain(offered) || Device(asked) == Device(offered) ||
         Nearest(asked, std::array{offered}).has_value();
}

void Rename(PodTemplate& pod, const std::string& from, const std::string& to) {
  for (Container& container : pod.containers) {
    if (const auto request = container.requests.extract(from)) container.requests[to] += request.mapped();
  }
}

// The most alike of the resources that the node has free, preferring one of which it has enough.
std::optional<std::string> Substitute(Cluster& cluster, NodeId node, const std::string& asked, Amount need) {
  std::optional<std::pair<std::pair<bool, std::size_t>, std::string>> best;
  for (const auto& [offered, all] : cluster.nodes().KindOf(node).node().allocatable) {
    if (all == Amount{} || offered == asked || !IsExtendedResource(offered) || !AreAlike(asked, offered)) continue;
    if (offered.ends_with("monitoring")) continue;  // Intel's handles for reading metrics run no work.
    const Amount free = cluster.Free(node, cluster.ResourceNamed(offered));
    const std::pair rank(free < need, EditDistance(asked, offered));
    if (free > Amount{} && (!best || rank < best->first)) best.emplace(rank, offered);
  }
  return best ? std::optional(best->second) : std::nullopt;
}

}  // namespace

void SwapResources(const StuckPod& pod, Plan& plan) {
  Cluster& cluster = pod.cluster();
  for (const auto& [asked, need] : TotalRequests(pod.spec())) {
    if (need == Amount{} || !IsExtendedResource(asked)) continue;
    if (cluster.Free(plan.node, cluster.ResourceNamed(asked)) >= need) continue;
    if (const auto other = Substitute(cluster, plan.node, asked, need)) {
      plan.Add({"other-resource", fmt::format("ask for {} instead of {}", *other, asked),
                [from = asked, to = *other](PodTemplate& spec) { Rename(spec, from, to); }});
    }
  }
}

}  // namespace fakefleet
