#include "scenarios/sized/gpu_jobs.h"

#include <fmt/format.h>

#include <string>

#include "models/hardware/gpu_vendors.h"

namespace fakefleet {
namespace {

std::shared_ptr<PodTemplate> PodAskingFor(const GpuChoice& choice, std::int64_t gpus, std::int64_t gpus_of_job) {
  auto pod = std::make_shared<PodTemplate>();
  pod->containers = {{.name = "main", .image = "job"}};
  if (gpus > 0) pod->containers.front().requests.emplace(choice.resource, Amount{gpus});
  pod->restart_policy = RestartPolicy::kNever;
  if (NamesPartOfCard(choice.resource)) {
    // Nodes are tainted for their cards, however those are divided.
    pod->tolerations = {{.key = std::string(VendorNamesOfGpu(choice.resource)->gpus.front().name), .any_value = true}};
  }
  if (gpus_of_job > 0) pod->tolerations.push_back({.key = choice.resource, .any_value = true});
  pod->gpu_resource = choice.resource;
  pod->needs_whole_cards = gpus_of_job > 1 && !choice.are_slices;
  pod->names_its_part = choice.is_stated && choice.are_slices;
  pod->uses_node_nics = true;
  return pod;
}

}  // namespace

GpuJob SplitEvenly(const GpuChoice& choice, std::int64_t gpus, std::int64_t pods) {
  const std::int64_t most = (gpus + pods - 1) / pods;
  const std::int64_t full = pods - ((pods * most) - gpus);
  GpuJob split{.job = {.kind = "Job", .has_controller = pods != 1}, .pods = {PodAskingFor(choice, most, gpus)}};
  split.job.roles.push_back({.pod = split.pods[0], .replicas = static_cast<std::uint32_t>(full), .indexed = pods > 1});
  if (full < pods) split.pods.push_back(PodAskingFor(choice, most - 1, gpus));
  // A role's replicas count from 0, so each smaller pod is a role of its own, to carry on the numbering.
  for (std::int64_t index = full; index < pods; ++index) {
    split.job.roles.push_back({.pod = split.pods[1], .suffix = fmt::format("-{}", index)});
  }
  return split;
}

GpuJob SplitIntoPods(const GpuChoice& choice, std::int64_t gpus, std::int64_t gpus_per_node) {
  return SplitEvenly(choice, gpus, (gpus + gpus_per_node - 1) / gpus_per_node);
}

// Its texts are names of resources and values of labels, which need no escaping.
std::string ManifestOfSized(const PodTemplate& pod) {
  std::vector<std::string> limits;
  for (const auto& [resource, amount] : pod.containers.front().requests) {
    limits.push_back(fmt::format(R"("{}":"{}")", resource, FormatQuantity(resource, amount)));
  }
  std::string placement;
  if (!pod.node_affinity.required.empty()) {
    const Requirement& product = pod.node_affinity.required.front().expressions.front();
    placement = fmt::format(R"("affinity":{{"nodeAffinity":{{"requiredDuringSchedulingIgnoredDuringExecution":)"
                            R"({{"nodeSelectorTerms":[{{"matchExpressions":[)"
                            R"({{"key":"{}","operator":"In","values":["{}"]}}]}}]}}}}}},)",
                            product.key, fmt::join(product.values, R"(",")"));
  }
  std::vector<std::string> tolerations;
  tolerations.reserve(pod.tolerations.size());
  for (const Toleration& toleration : pod.tolerations) {
    tolerations.push_back(fmt::format(R"({{"key":"{}","operator":"Exists"}})", toleration.key));
  }
  if (!tolerations.empty()) placement += fmt::format(R"("tolerations":[{}],)", fmt::join(tolerations, ","));
  return fmt::format(R"({{"metadata":{{}},"spec":{{{}"restartPolicy":"Never","containers":[)"
                     R"({{"name":"main","image":"job","resources":{{"limits":{{{}}}}}}}]}}}})",
                     placement, fmt::join(limits, ","));
}

}  // namespace fakefleet
