#include "sim/explain/unknown_pod.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <vector>

#include "models/core/nearest.h"

namespace fakefleet {
namespace {

// The name of the workload's pod whose number is closest to the one that `pod` ends in.
std::string ClosestCopy(const Workload& workload, std::string_view pod) {
  std::string name = fmt::format("{}/{}", workload.job->namespace_name, workload.name);
  if (!workload.copies) return name;
  const std::string_view digits = pod.substr(pod.find_last_not_of("0123456789") + 1);
  std::uint64_t copy = 0;
  std::from_chars(digits.begin(), digits.end(), copy);
  return fmt::format("{}-{}", name, workload.count ? std::min(copy, *workload.count - 1) : copy);
}

std::string_view WithoutNamespace(std::string_view pod) { return pod.substr(pod.find('/') + 1); }

}  // namespace

std::string DescribeUnknownPod(const Scenario& scenario, std::string_view pod) {
  std::vector<std::string> names;
  for (const Workload& workload : scenario.workloads) {
    if (workload.count != 0U) names.push_back(ClosestCopy(workload, pod));
  }
  if (std::ranges::find(names, pod) != names.end()) {
    if (!scenario.until) return fmt::format("{} is never submitted in this run", pod);
    return fmt::format("{} would arrive after the run ends at {}; set a later `until`", pod,
                       FormatDuration(*scenario.until));
  }
  const auto elsewhere = std::ranges::find(names, WithoutNamespace(pod), WithoutNamespace);
  const std::optional<std::string> nearest =
      elsewhere != names.end() ? *elsewhere : Nearest(pod, std::vector<std::string_view>(names.begin(), names.end()));
  const std::string problem = fmt::format("there is no pod {}", pod);
  if (nearest) return fmt::format("{}; did you mean {}?", problem, *nearest);
  return names.empty() ? problem : fmt::format("{}; pods are named like {}", problem, names.front());
}

}  // namespace fakefleet
