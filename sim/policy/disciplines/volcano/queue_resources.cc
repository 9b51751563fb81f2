#include "sim/policy/disciplines/volcano/queue_resources.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace fakefleet {

QueueResources::QueueResources(const PolicyContext& context, bool only_gpus)
    : cluster_(context.cluster), catalog_(context.catalog), only_gpus_(only_gpus) {
  constexpr auto kCard = static_cast<double>(kWholeCard.value);
  const GpuResources& named = catalog_.gpu_resources();
  Resource& gpus = resources_.emplace_back(
      Resource{.name = only_gpus || named.size() == 0 ? "GPUs" : named.Name({}), .per_unit = kCard});
  std::vector<Resource> others;
  for (const ResourceId id : IdsBelow<ResourceId>(cluster_.resources().size())) {
    const std::string& name = cluster_.resources().Name(id);
    const auto per_unit = static_cast<double>(context.catalog.GpusPerUnit(id).value);
    if (IsNonZeroTwin(id) || name == kPods || cluster_.resources().WithFractions(id) != id) continue;
    const double units = cluster_.resources().IsMilli(id) ? static_cast<double>(kMilliPerDevice.value) : 1;
    if (only_gpus) {
      if (per_unit > 0) gpus.sources.emplace_back(id, per_unit / units);
    } else if (name == gpus.name) {
      gpus.sources.emplace_back(id, kCard / units);
    } else {
      others.push_back({.name = name, .sources = {{id, 1 / units}}});
    }
  }
  resources_.insert(resources_.end(), others.begin(), others.end());
}

Usage QueueResources::OfNodes() const {
  const Nodes& nodes = cluster_.nodes();
  Usage total = Zero();
  for (const NodeId node : nodes.ids()) {
    if (!nodes.IsPresent(node)) continue;
    for (std::size_t r = 0; r < size(); ++r) {
      for (const auto& [id, factor] : resources_[r].sources) {
        total[r] += factor * static_cast<double>(nodes.KindOf(node).Allocatable(id).value);
      }
    }
  }
  return total;
}

Usage QueueResources::Of(const Resources& listed, double otherwise) const {
  Usage usage(size(), otherwise);
  for (std::size_t r = 0; r < size(); ++r) {
    const auto stated = listed.find(resources_[r].name);
    if (stated != listed.end()) usage[r] = resources_[r].per_unit * static_cast<double>(stated->second.value);
  }
  if (!only_gpus_) return usage;
  std::optional<double> gpus;
  for (const auto& [name, amount] : listed) {
    const auto per_unit = static_cast<double>(catalog_.GpusPerUnit(name).value);
    if (per_unit > 0) gpus = gpus.value_or(0) + (per_unit * static_cast<double>(amount.value));
  }
  usage[0] = gpus.value_or(otherwise);
  return usage;
}

Usage QueueResources::OfGpus(GpuShare gpus, double otherwise) const {
  Usage usage{static_cast<double>(gpus.value)};
  usage.resize(size(), otherwise);
  return usage;
}

const Usage& QueueResources::Of(ShapeId shape) {
  Usage& usage = of_shape_.Reach(shape);
  if (!usage.empty()) return usage;
  for (const Resource& resource : resources_) {
    double& amount = usage.emplace_back();
    for (const auto& [id, factor] : resource.sources) {
      amount += factor * static_cast<double>(cluster_.shapes()[shape].Booked(id).value);
    }
  }
  return usage;
}

void QueueResources::Measure(std::span<const PodId> pods, Usage& sum) {
  sum.assign(size(), 0);
  for (const PodId pod : pods) Add(sum, Of(pod));
}

Usage QueueResources::LeastOf(const GangShape& shape) {
  Usage least = Zero();
  for (std::size_t r = 0; r < size(); ++r) {
    std::vector<GangShape::Part> parts = shape.parts;
    std::ranges::sort(parts, {}, [&](const GangShape::Part& part) { return Of(part.shape)[r]; });
    std::uint32_t left = shape.needed;
    for (const GangShape::Part& part : parts) {
      const std::uint32_t pods = std::min(left, part.pods);
      least[r] += Of(part.shape)[r] * pods;
      left -= pods;
    }
  }
  return least;
}

std::string QueueResources::Format(std::size_t r, double amount) const {
  if (r == 0) return fmt::format("{}", std::round(100 * amount / resources_[r].per_unit) / 100);
  return FormatQuantity(resources_[r].name, Amount{std::llround(std::min(amount, 9e18))});
}

}  // namespace fakefleet
