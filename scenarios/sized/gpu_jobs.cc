#include "scenarios/sized/gpu_jobs.h"

#include <fmt/format.h>

#include <string>

#include "fake_devices/machine.h"

namespace fakefleet {
namespace {

// In a pod's manifest, the member of `spec` by which it tolerates the taint of GPU nodes, with a comma after it.
constexpr std::string_view kGpuTolerationJson = R"("tolerations":[{"key":"nvidia.com/gpu","operator":"Exists"}],)";

std::shared_ptr<PodTemplate> PodAskingFor(std::int64_t gpus, std::int64_t gpus_of_job, bool keep_manifest) {
  auto pod = std::make_shared<PodTemplate>();
  pod->containers = {{.name = "main", .image = "job", .requests = {{std::string(kNvidiaGpu), Amount{gpus}}}}};
  pod->restart_policy = RestartPolicy::kNever;
  if (gpus_of_job > 0) pod->tolerations = {{.key = std::string(kNvidiaGpu), .any_value = true}};
  pod->needs_whole_cards = gpus_of_job > 1;
  pod->uses_node_nics = true;
  if (keep_manifest) {
    pod->manifest = fmt::format(R"({{"metadata":{{}},"spec":{{{}"restartPolicy":"Never","containers":[)"
                                R"({{"name":"main","image":"job","resources":{{"limits":{{"{}":"{}"}}}}}}]}}}})",
                                gpus_of_job > 0 ? kGpuTolerationJson : "", kNvidiaGpu, gpus);
  }
  return pod;
}

}  // namespace

NodeGpus GpusPerNode(const NodeGroup& group) {
  if (group.count == 0) return {};
  const Machine machine(group);
  if (machine.OffersPartsOfCards(kNvidiaGpu)) return {.divided = std::ssize(machine.cards())};
  return {.whole = AmountOf(machine.node().allocatable, kNvidiaGpu).value};
}

GpuJob SplitIntoPods(std::int64_t gpus, std::int64_t gpus_per_node, bool keep_manifests) {
  return SplitEvenly(gpus, (gpus + gpus_per_node - 1) / gpus_per_node, keep_manifests);
}

GpuJob SplitEvenly(std::int64_t gpus, std::int64_t pods, bool keep_manifests) {
  const std::int64_t most = (gpus + pods - 1) / pods;
  const std::int64_t full = pods - ((pods * most) - gpus);
  GpuJob split{.job = {.kind = "Job", .has_controller = pods != 1}, .pods = {PodAskingFor(most, gpus, keep_manifests)}};
  split.job.roles.push_back({.pod = split.pods[0], .replicas = static_cast<std::uint32_t>(full), .indexed = pods > 1});
  if (full < pods) split.pods.push_back(PodAskingFor(most - 1, gpus, keep_manifests));
  // A role's replicas count from 0, so each smaller pod is a role of its own, to carry on the numbering.
  for (std::int64_t index = full; index < pods; ++index) {
    split.job.roles.push_back({.pod = split.pods[1], .suffix = fmt::format("-{}", index)});
  }
  return split;
}

}  // namespace fakefleet
