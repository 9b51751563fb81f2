#include "scenarios/sized/gpu_mix.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "models/core/ascii.h"
#include "scenarios/sized/gpu_jobs.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::int64_t kMostGpusPerJob = 1'000'000;
constexpr double kLargestWeight = 1e12;

std::optional<std::int64_t> ReadSize(const Field& entry) {
  const std::string_view key = entry.Key();
  const std::optional<std::int64_t> size = ascii::ParseInteger<std::int64_t>(key);
  if (size >= 1 && size <= kMostGpusPerJob) return size;
  entry.Error(fmt::format("{} is not a number of GPUs from 1 to {}", Quote(key), kMostGpusPerJob),
              "write sizes and weights, as in {1: 70, 8: 30}");
  return std::nullopt;
}

std::map<std::int64_t, double> ReadWeights(const Field& gpus) {
  std::map<std::int64_t, double> weights;
  if (!gpus.IsMap()) {
    if (const auto size = gpus.Integer(1, kMostGpusPerJob)) weights[*size] = 1;
    return weights;
  }
  const std::size_t earlier_errors = gpus.diagnostics().error_count();
  for (const Field& entry : gpus.Entries()) {
    if (!entry) entry.Error("has no weight", "write sizes and weights, as in {1: 70, 8: 30}");
    const auto size = ReadSize(entry);
    const auto weight = entry.Number(0, kLargestWeight);
    if (size && weight) weights[*size] = *weight;
  }
  std::erase_if(weights, [](const auto& entry) { return entry.second == 0; });
  if (weights.empty() && gpus.diagnostics().error_count() == earlier_errors) {
    gpus.Error("no size has any weight", "write sizes and weights, as in {1: 70, 8: 30}");
  }
  return weights;
}

}  // namespace

std::int64_t LargestNode(const WorkloadSurroundings& surroundings) {
  NodeGpus most;
  const auto consider = [&](const NodeGroup& group) {
    // Building a machine is slow, and a dump has thousands that are alike.
    if (!group.hardware && AmountOf(group.node.allocatable, kNvidiaGpu).value <= most.whole) return;
    const NodeGpus gpus = GpusPerNode(group);
    most = {.whole = std::max(most.whole, gpus.whole), .divided = std::max(most.divided, gpus.divided)};
  };
  for (const NodeGroup& pool : surroundings.pools) consider(pool);
  for (const NodeGroup* node : surroundings.objects->nodes()) consider(*node);
  return most.whole > 0 ? most.whole : most.divided;
}

std::vector<JobVariant> ReadGpuMix(const Field& gpus, const TemplateOverrides& overrides,
                                   const WorkloadSurroundings& surroundings) {
  const std::map<std::int64_t, double> weights = ReadWeights(gpus);
  // Plugins may be run only on pools that were read without a mistake.
  const bool is_sound = gpus.diagnostics().error_count() == 0;
  const std::int64_t largest = is_sound ? LargestNode(surroundings) : 0;
  if (is_sound && largest == 0) gpus.Warn("no node offers nvidia.com/gpu at the start, so each job is one pod");
  std::vector<JobVariant> mix;
  for (const auto& [size, weight] : weights) {
    GpuJob split = SplitIntoPods(size, largest == 0 ? size : largest, surroundings.keep_manifests);
    split.job.namespace_name = overrides.namespace_name.value_or(split.job.namespace_name);
    split.job.queue = overrides.queue;
    for (const auto& pod : split.pods) {
      surroundings.objects->AddPod({.pod = pod, .namespace_name = split.job.namespace_name, .place = gpus.Locate()},
                                   overrides);
    }
    mix.push_back({.job = std::make_shared<const JobTemplate>(std::move(split.job)), .weight = weight});
  }
  return mix;
}

}  // namespace fakefleet
