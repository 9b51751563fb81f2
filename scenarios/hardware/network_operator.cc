#include <fmt/format.h>

#include <algorithm>

#include "scenarios/hardware/daemon_reach.h"
#include "scenarios/hardware/rdma.h"
#include "scenarios/kube/pods/constraints.h"

namespace fakefleet {
namespace {

void WarnOfOtherComponents(const Field& spec) {
  std::vector<std::string_view> keys{"ofedDriver",          "ibKubernetes",         "nvIpam",
                                     "nicFeatureDiscovery", "docaTelemetryService", "nicConfigurationOperator",
                                     "spectrumXOperator",   "secondaryNetwork"};
  std::vector<std::string_view> stated;
  std::ranges::copy_if(keys, std::back_inserter(stated), [&](std::string_view key) { return bool{spec[key]}; });
  if (!stated.empty()) {
    spec[stated.front()].Warn(fmt::format(
        "left out of the NicClusterPolicy: {}; every node is taken to have its driver, Multus and the CNI plugins",
        fmt::join(stated, ", ")));
  }
  keys.insert(keys.end(), {"rdmaSharedDevicePlugin", "sriovDevicePlugin", "nodeAffinity", "tolerations", "global",
                           "deploymentNodeAffinity", "deploymentTolerations"});
  spec.DoubtKeysBut(keys);
}

template <typename Config>
std::optional<Config> ReadOperatorPlugin(const Field& plugin, const DaemonReach& operands,
                                         Config (*read)(const Field&)) {
  if (!plugin) return std::nullopt;
  if (!plugin["config"]) {
    plugin.Warn("a device plugin without `config` offers nothing");
    return std::nullopt;
  }
  Config config = read(plugin["config"]);
  config.operands = operands;
  return config;
}

}  // namespace

NicClusterPolicy ReadNicClusterPolicy(const Field& spec) {
  WarnOfOtherComponents(spec);
  DaemonReach operands{.affinity = ReadDaemonAffinity(spec["nodeAffinity"]),
                       .tolerations = ReadTolerations(spec["tolerations"])};
  operands.tolerations.push_back(OfGpuTaint());
  PutOnHostNetwork(operands);
  return {.rdma_shared = ReadOperatorPlugin(spec["rdmaSharedDevicePlugin"], operands, ReadRdmaSharedConfig),
          .sriov = ReadOperatorPlugin(spec["sriovDevicePlugin"], operands, ReadSriovConfig)};
}

}  // namespace fakefleet
