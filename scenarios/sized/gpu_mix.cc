#include "scenarios/sized/gpu_mix.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "models/core/ascii.h"
#include "models/hardware/gpu_vendors.h"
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

GpuOffer OfferAtStart(const WorkloadSurroundings& surroundings) {
  GpuOffer offer;
  if (surroundings.diagnostics->error_count() > 0) return offer;
  for (const NodeGroup& pool : surroundings.pools) offer.Add(pool);
  for (const NodeGroup* node : surroundings.objects->nodes()) offer.Add(*node);
  return offer;
}

GpuChoice ChooseGpus(const GpuOffer& offer, const std::string& stated) {
  const std::string resource = stated.empty() ? offer.DefaultResource() : stated;
  return {.resource = resource, .is_stated = !stated.empty(), .are_slices = NamesPartOfCard(resource)};
}

std::string HowToChooseGpus(const GpuOffer& offer) {
  const std::vector<std::string_view> names = offer.Names();
  return names.empty() ? ""
                       : fmt::format("; to run them on other cards, give the workload `resource:` with {}",
                                     fmt::join(names, " or "));
}

std::vector<JobVariant> ReadGpuMix(const Field& gpus, const TemplateOverrides& overrides,
                                   const WorkloadSurroundings& surroundings) {
  const std::map<std::int64_t, double> weights = ReadWeights(gpus);
  const GpuOffer offer = OfferAtStart(surroundings);
  const GpuChoice choice = ChooseGpus(offer, overrides.resource);
  const std::int64_t largest = offer.LargestNode(choice.resource);
  if (largest == 0 && gpus.diagnostics().error_count() == 0) {
    gpus.Warn(fmt::format("no node offers {} at the start, so each job is one pod{}", choice.resource,
                          choice.is_stated ? "" : HowToChooseGpus(offer)));
  }
  std::vector<JobVariant> mix;
  for (const auto& [size, weight] : weights) {
    GpuJob split = SplitIntoPods(choice, size, largest == 0 ? size : largest);
    split.job.namespace_name = overrides.namespace_name.value_or(split.job.namespace_name);
    split.job.queue = overrides.queue;
    for (const auto& pod : split.pods) {
      if (surroundings.keep_manifests) pod->manifest = ManifestOfSized(*pod);
      surroundings.objects->AddPod({.pod = pod, .namespace_name = split.job.namespace_name, .place = gpus.Locate()},
                                   overrides);
    }
    mix.push_back({.job = std::make_shared<const JobTemplate>(std::move(split.job)), .weight = weight});
  }
  return mix;
}

}  // namespace fakefleet
