#include "scenarios/hardware/pool_hardware.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "models/hardware/hardware.h"
#include "scenarios/document/field.h"
#include "scenarios/hardware/intel.h"
#include "scenarios/hardware/nfd.h"
#include "scenarios/hardware/nvidia.h"
#include "scenarios/hardware/rdma.h"
#include "scenarios/kube/api/fields.h"

namespace fakefleet {
namespace {

// The Topology Manager's own limit.
constexpr std::size_t kMostNumaNodes = 8;

std::vector<std::vector<std::int32_t>> ReadNumaNodes(const Field& field, std::int32_t count) {
  const std::size_t earlier_errors = field.diagnostics().error_count();
  std::vector<std::vector<std::int32_t>> numa_nodes;
  std::set<std::int32_t> seen;
  for (const Field& numa_node : field.Items()) {
    numa_nodes.emplace_back();
    for (const Field& item : numa_node.Items()) {
      const std::optional<std::int32_t> gpu = ReadInt32(item, 0, count - 1);
      if (!gpu) continue;
      if (!seen.insert(*gpu).second) item.Error(fmt::format("GPU {} is listed twice", *gpu), "keep one");
      numa_nodes.back().push_back(*gpu);
    }
  }
  if (numa_nodes.size() > kMostNumaNodes) {
    field.Error(fmt::format("more than {} NUMA nodes are past the kubelet's limit", kMostNumaNodes), "merge some");
  } else if (field.diagnostics().error_count() == earlier_errors && std::ssize(seen) < count) {
    field.Error(fmt::format("lists {} of the {} GPUs", seen.size(), count), "put each on one NUMA node");
  }
  return numa_nodes;
}

// A preset's layout may name cards and NICs that the pool's fields have taken away or moved.
void FitLayout(Hardware& hardware) {
  PcieLayout& pcie = hardware.pcie;
  const auto keep_below = [](std::vector<std::int32_t>& indices, std::int64_t count) {
    std::erase_if(indices, [count](std::int32_t index) { return index >= count; });
  };
  const std::int32_t gpus = hardware.nvidia ? hardware.nvidia->count : 0;
  for (auto& numa_node : pcie.gpus_by_numa_node) keep_below(numa_node, gpus);
  for (PcieLayout::Switch& below : pcie.switches) {
    keep_below(below.gpus, gpus);
    keep_below(below.nics, std::ssize(hardware.nics));
  }
  std::erase_if(pcie.switches, [&pcie](const PcieLayout::Switch& below) {
    return below.gpus.empty() || std::ranges::none_of(pcie.gpus_by_numa_node, [&below](const auto& numa_node) {
             return std::ranges::all_of(below.gpus,
                                        [&](std::int32_t gpu) { return std::ranges::count(numa_node, gpu) > 0; });
           });
  });
}

// Empty for standard input and for settings, whose paths start from the working folder.
std::string FolderOf(const std::string& file) { return file.substr(0, file.rfind('/') + 1); }

void ReadNetwork(const Field& pool, const ClusterSoftware& software, Hardware& hardware) {
  if (pool["nics"]) hardware.nics = ReadNics(pool["nics"]);
  if (!hardware.nics.empty()) {
    hardware.rdma_shared = software.rdma_shared;
    hardware.sriov = software.sriov;
  }
  if (const Field config = pool["rdmaSharedDevicePlugin"]) hardware.rdma_shared = ReadRdmaSharedConfig(config);
  if (const Field config = pool["sriovDevicePlugin"]) hardware.sriov = ReadSriovConfig(config);
}

KubeletConfig ReadKubelet(const Field& field) {
  constexpr std::array kPolicies{TopologyPolicy::kNone, TopologyPolicy::kBestEffort, TopologyPolicy::kRestricted,
                                 TopologyPolicy::kSingleNumaNode};
  field.RefuseKeysBut({"topologyManagerPolicy", "topologyManagerScope"});
  const auto policy = field["topologyManagerPolicy"].Choice({"none", "best-effort", "restricted", "single-numa-node"});
  return {.topology_policy = kPolicies.at(policy.value_or(0)),
          .pod_scope = field["topologyManagerScope"].Choice({"container", "pod"}) == 1U};
}

}  // namespace

Hardware ReadPoolHardware(const Field& pool, const PoolBase& base, const ClusterSoftware& software, Labels& labels,
                          InputLog& log) {
  Hardware hardware = base.hardware;
  ContainerToolkit toolkit;
  if (const Field nvidia = pool["nvidia"]; nvidia || hardware.nvidia) {
    const NvidiaGpus& gpus = hardware.nvidia.emplace(
        ReadNvidia(nvidia, base.hardware.nvidia.value_or(NvidiaGpus{}), software.nvidia, labels));
    if (nvidia["numaNodes"]) hardware.pcie.gpus_by_numa_node = ReadNumaNodes(nvidia["numaNodes"], gpus.count);
    if (software.nvidia.policy) toolkit = software.nvidia.policy->toolkit;
  }
  const Field intel = pool["intel"];
  const std::string folder = FolderOf((intel.IsMap() ? intel["prefix"] : intel).Locate().file);
  hardware.intel = ReadIntel(intel, folder, log, base.hardware.intel, software.intel);
  ReadNetwork(pool, software, hardware);
  FitLayout(hardware);
  pool["nfd"].RefuseKeysBut({"deviceClassWhitelist", "deviceLabelFields"});
  hardware.nfd = pool["nfd"] ? ReadNfdPci(pool["nfd"], software.nfd) : software.nfd;
  if (!pool["sriovDevicePlugin"]) software.sriov_policies.Apply(pool, labels, hardware);
  hardware.runtime = ReadRuntime(pool["runtime"], toolkit, labels, software.nvidia.engine);
  hardware.kubelet = ReadKubelet(pool["kubelet"]);
  return hardware;
}

}  // namespace fakefleet
