#include "sim/explain/unknown_name.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "models/core/nearest.h"
#include "models/scenario/trace.h"

namespace fakefleet {
namespace {

std::string_view WithoutNamespace(std::string_view name) { return name.substr(name.find('/') + 1); }

// The name of the workload's job whose number is closest to the one in `asked`.
std::string ClosestCopy(const Workload& workload, std::string_view asked) {
  if (const Trace* trace = workload.trace.get(); trace != nullptr && !trace->names.empty()) {
    const auto found = std::ranges::find(trace->names, WithoutNamespace(asked));
    const auto row = static_cast<std::size_t>(found == trace->names.end() ? 0 : found - trace->names.begin());
    return fmt::format("{}/{}", workload.mix[trace->rows[row].variant].job->namespace_name, trace->names[row]);
  }
  std::string name = fmt::format("{}/{}", workload.job->namespace_name, workload.name);
  if (!workload.copies) return name;
  const std::uint64_t copy = NumberIn(asked, name);
  return fmt::format("{}-{}", name, workload.count ? std::min(copy, *workload.count - 1) : copy);
}

std::string DescribeUnknown(std::string_view noun, std::string_view asked, const std::vector<std::string>& names,
                            const Scenario& scenario) {
  if (std::ranges::find(names, asked) != names.end()) {
    if (!scenario.until) return fmt::format("{} is never submitted in this run", asked);
    return fmt::format("{} would arrive after the run ends at {}; set a later `until`", asked,
                       FormatDuration(*scenario.until));
  }
  const auto elsewhere = std::ranges::find(names, WithoutNamespace(asked), WithoutNamespace);
  const std::optional<std::string> nearest =
      elsewhere != names.end() ? *elsewhere : Nearest(asked, std::vector<std::string_view>(names.begin(), names.end()));
  const std::string problem = fmt::format("there is no {} {}", noun, asked);
  if (nearest) return fmt::format("{}; did you mean {}?", problem, *nearest);
  return names.empty() ? problem : fmt::format("{}; {}s are named like {}", problem, noun, names.front());
}

}  // namespace

std::uint64_t NumberIn(std::string_view name, const std::string& stem) {
  const std::string_view digits =
      name.substr(name.starts_with(stem + "-") ? stem.size() + 1 : name.find_last_not_of("0123456789") + 1);
  std::uint64_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

std::string DescribeUnknownPod(const Scenario& scenario, std::string_view pod) {
  std::vector<std::string> names;
  for (const Workload& workload : scenario.workloads) {
    if (workload.count == 0U) continue;
    const std::string job = ClosestCopy(workload, pod);
    const bool is_bare = !workload.job->has_controller;
    if (job == pod && !is_bare) return fmt::format("{0} is a {1}, not a pod; use --job {0}", job, workload.job->kind);
    for (const Role& role : workload.job->roles) {
      const std::uint32_t pods = role.replicas * workload.job->groups_at_once();
      if (pods == 0) continue;
      std::string name = job + role.suffix;
      if (role.indexed) name += fmt::format("-{}", std::min<std::uint64_t>(NumberIn(pod, name), pods - 1));
      if (name == pod && !is_bare) return fmt::format("{} is not created in this run; --job {} says why", pod, job);
      names.push_back(std::move(name));
    }
  }
  return DescribeUnknown("pod", pod, names, scenario);
}

std::string DescribeUnknownJob(const Scenario& scenario, std::string_view job) {
  std::vector<std::string> names;
  for (const Workload& workload : scenario.workloads) {
    if (workload.count != 0U && !workload.adoption) names.push_back(ClosestCopy(workload, job));
  }
  return DescribeUnknown("job", job, names, scenario);
}

}  // namespace fakefleet
