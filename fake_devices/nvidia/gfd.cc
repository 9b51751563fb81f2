#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "fake_devices/nvidia/names.h"
#include "fake_devices/nvidia/node_view.h"
#include "models/core/ascii.h"

namespace fakefleet {
namespace {

struct DriverBranch {
  int first;  // The driver's major version.
  int cuda_major, cuda_minor;
};

// The newest CUDA that each branch of the driver supports, newest first.
constexpr auto kDriverBranches = std::to_array<DriverBranch>({
    {595, 13, 2}, {590, 13, 1}, {580, 13, 0}, {575, 12, 9}, {570, 12, 8}, {565, 12, 7}, {560, 12, 6},
    {555, 12, 5}, {550, 12, 4}, {545, 12, 3}, {535, 12, 2}, {530, 12, 1}, {525, 12, 0}, {520, 11, 8},
    {515, 11, 7}, {510, 11, 6}, {495, 11, 5}, {470, 11, 4}, {465, 11, 3}, {460, 11, 2}, {455, 11, 1},
    {450, 11, 0}, {440, 10, 2}, {418, 10, 1}, {410, 10, 0},
});

// Writes the labels nvidia.com/TOPIC.*
class Topic {
 public:
  Topic(Labels& labels, std::string_view topic) : labels_(labels), topic_(topic) {}

  void Set(std::string_view key, const auto& value) const {
    labels_[fmt::format("nvidia.com/{}.{}", topic_, key)] = fmt::to_string(value);
  }

 private:
  Labels& labels_;
  std::string topic_;
};

void AddVersions(std::string_view driver, Labels& labels) {
  const Topic cuda(labels, "cuda");
  cuda.Set("driver-version.full", driver);
  const std::string_view major = ascii::TakeUntil(driver, '.'), minor = ascii::TakeUntil(driver, '.'),
                         revision = ascii::TakeUntil(driver, '.');
  cuda.Set("driver-version.major", major);
  cuda.Set("driver-version.minor", minor);
  cuda.Set("driver-version.revision", revision);
  cuda.Set("driver.major", major);
  cuda.Set("driver.minor", minor);
  cuda.Set("driver.rev", revision);

  std::string_view digits = major;
  const int number = ascii::TakeNumber<int>(digits).value_or(0);
  const auto branch = std::ranges::lower_bound(kDriverBranches, number, std::greater{}, &DriverBranch::first);
  if (branch == kDriverBranches.end()) return;
  cuda.Set("runtime-version.full", fmt::format("{}.{}", branch->cuda_major, branch->cuda_minor));
  cuda.Set("runtime-version.major", branch->cuda_major);
  cuda.Set("runtime-version.minor", branch->cuda_minor);
  cuda.Set("runtime.major", branch->cuda_major);
  cuda.Set("runtime.minor", branch->cuda_minor);
}

void AddProductAndSharing(const NvidiaNodeView& node, std::string_view resource, const std::string& product,
                          Labels& labels) {
  const Topic topic(labels, resource);
  const GpuSharing& sharing = node.config.sharing;
  const std::int64_t replicas = node.Replicas(resource);
  const std::string_view way = sharing.way == GpuSharing::Way::kMps ? "mps" : "time-slicing";
  topic.Set("product", replicas > 1 && !sharing.rename_by_default ? product + "-SHARED" : product);
  topic.Set("replicas", replicas);
  topic.Set("sharing-strategy", replicas > 1 ? way : "none");
}

void AddCards(const NvidiaNodeView& node, Labels& labels) {
  const Topic gpu(labels, "gpu");
  gpu.Set("count", node.gpus.count);
  gpu.Set("machine", node.gpus.machine);
  gpu.Set("mode", "compute");
  if (node.CardsInMigMode() < node.gpus.count) {
    AddProductAndSharing(node, "gpu", node.gpus.product, labels);
  } else {
    gpu.Set("product", node.gpus.product);
    gpu.Set("replicas", 0);
    gpu.Set("sharing-strategy", "none");
  }
  if (node.model == nullptr) return;
  gpu.Set("memory", node.model->memory_mib);
  gpu.Set("family", node.model->family);
  gpu.Set("compute.major", node.model->compute_major);
  gpu.Set("compute.minor", node.model->compute_minor);
  Topic(labels, "mig").Set("capable", !node.model->mig_profiles.empty());
}

void AddInstances(const NvidiaNodeView& node, const MigProfile& profile, std::int32_t count, Labels& labels) {
  const std::string name = DottedProfile(profile.name);
  const std::string resource = node.strategy() == MigStrategy::kSingle ? "gpu" : "mig-" + name;
  AddProductAndSharing(node, resource, fmt::format("{}-MIG-{}", node.gpus.product, name), labels);
  const Topic topic(labels, resource);
  topic.Set("count", count);
  topic.Set("memory", profile.memory_mib);
  topic.Set("multiprocessors", profile.multiprocessors);
  topic.Set("slices.gi", profile.compute_slices);
  topic.Set("slices.ci", profile.compute_slices);
  topic.Set("engines.copy", profile.engines.copy);
  topic.Set("engines.decoder", profile.engines.decoder);
  topic.Set("engines.encoder", 0);
  topic.Set("engines.jpeg", profile.engines.jpeg);
  topic.Set("engines.ofa", profile.engines.ofa);
}

void AddMig(const NvidiaNodeView& node, Labels& labels) {
  Topic(labels, "mig").Set("strategy", node.strategy() == MigStrategy::kSingle ? "single" : "mixed");
  if (node.SingleStrategyError()) {
    const Topic gpu(labels, "gpu");
    gpu.Set("product", node.gpus.product + "-MIG-INVALID");
    for (const std::string_view key : {"count", "replicas", "memory"}) gpu.Set(key, 0);
    return;
  }
  for (const auto& [profile, count] : node.Instances())
    AddInstances(node, *node.model->FindMigProfile(profile), count, labels);
}

}  // namespace

Labels GfdLabels(const NvidiaNodeView& node) {
  Labels labels;
  AddVersions(node.gpus.driver, labels);
  AddCards(node, labels);
  if (node.strategy() != MigStrategy::kNone) AddMig(node, labels);
  Topic(labels, "mps").Set("capable", node.config.sharing.way == GpuSharing::Way::kMps);
  return labels;
}

}  // namespace fakefleet
