#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::HasSubstr;

std::string RailDefinition(std::string_view name, std::string_view config, std::string_view resource = "nvidia.com/a") {
  return fmt::format(
      "apiVersion: k8s.cni.cncf.io/v1\nkind: NetworkAttachmentDefinition\n"
      "metadata: {{name: {}, annotations: {{k8s.v1.cni.cncf.io/resourceName: '{}'}}}}\nspec: {{config: '{}'}}\n---\n",
      name, resource, config);
}

std::string NetworkObject(std::string_view kind, std::string_view metadata, std::string_view spec) {
  return fmt::format("apiVersion: {}\nkind: {}\nmetadata: {{{}}}\nspec: {{{}}}\n---\n",
                     kind.starts_with("Sriov") ? "sriovnetwork.openshift.io/v1" : "mellanox.com/v1alpha1", kind,
                     metadata, spec);
}

// A node with 8 VFs as nvidia.com/a, and networks of every kind.
std::string RailCluster() {
  return ScenarioYaml(
             "until: 1h, pools: [{name: p, nics: [{name: ib0, vfs: 8}], sriovDevicePlugin: {resourceList: "
             "[{resourceName: a, resourcePrefix: nvidia.com, selectors: {isRdma: true}}]}}]") +
         RailDefinition("vf", R"({"type": "sriov"})") + RailDefinition("mac", R"({"type": "macvlan"})") +
         RailDefinition("chain", R"({"plugins": [{"type": "ib-sriov"}, {"type": "rdma"}]})") +
         RailDefinition("fixed", R"({"type": "host-device", "device": "ib0"})") +
         RailDefinition("bare", R"({"type": "sriov"})", "") +
         NetworkObject("HostDeviceNetwork", "name: host", "resourceName: a") +
         NetworkObject("SriovNetwork", "name: made, namespace: ops", "resourceName: a, networkNamespace: default");
}

std::string RailPod(std::string_view networks, std::size_t devices, std::string_view spec = "") {
  return PodYaml("a", fmt::format("nvidia.com/a: {}", devices),
                 fmt::format("k8s.v1.cni.cncf.io/networks: '{}'", networks), spec);
}

TEST(Multus, MakesNoSandboxIfANetworkCannotBeAttached) {
  struct Case {
    const char* networks;
    std::size_t devices;
    const char *error, *spec = "";
  };
  const std::vector<Case> cases{
      {"vf,made", 2, ""},
      {"vf,made", 1, "\"made\": SRIOV-CNI failed to load netconf: LoadConf(): VF pci addr is required"},
      {R"([{"name": "vf"}, {"name": "vf"}])", 1, "VF pci addr"},
      {"vf", 0, "VF pci addr"},
      {"bare", 1, "VF pci addr"},
      {"vf,chain", 1, "deviceID is required"},
      {"host", 1, ""},
      {"host,host", 1, "pciBusID"},
      {"vf,mac,fixed", 1, ""},
      {"mac,vf", 1, "VF pci addr"},
      {"ops/made", 1, "cannot find a network-attachment-definition (made) in namespace (ops)"},
      {"[{", 1, "failed to parse"},
      {"vf,vf", 1, "", "hostNetwork: true"},
      {"vf,vf", 1, "VF pci addr", "initContainers: [{name: i, image: i, resources: {limits: {nvidia.com/a: 2}}}]"},
      {"vf,vf", 1, "",
       "initContainers: [{name: i, image: i, restartPolicy: Always, resources: {limits: {nvidia.com/a: 1}}}]"}};
  for (const Case& c : cases) {
    SCOPED_TRACE(fmt::format("{} with {} {}", c.networks, c.devices, c.spec));
    const Outcome run = RunOf(RailCluster() + RailPod(c.networks, c.devices, c.spec));
    const bool runs = *c.error == 0;
    EXPECT_EQ(run.Pod("a").phase, runs ? PodPhase::kRunning : PodPhase::kPending);
    EXPECT_THAT(run.Pod("a").message, HasSubstr(c.error));
    EXPECT_GE(run.Pod("a").devices.size(), c.devices);
    EXPECT_EQ(run.Job("a").started.has_value(), runs);
  }
}

TEST(Multus, NeedsADeviceForEachAttachment) {
  std::mt19937 random(7);
  for (int round = 0; round < 12; ++round) {
    const std::vector<std::string_view> networks(1 + (random() % 4), "vf");
    const std::size_t devices = random() % 5;
    const Outcome run = RunOf(RailCluster() + RailPod(fmt::to_string(fmt::join(networks, ",")), devices));
    EXPECT_EQ(run.Metric("pods_running"), devices >= networks.size() ? 1 : 0);
  }
}

TEST(Multus, GetsFromTheInjectorOnlyWhatNoContainerAsksFor) {
  const std::string cluster =
      RailCluster() + NetworkObject("SriovOperatorConfig", "name: default", "enableInjector: true");
  const Outcome run = RunOf(cluster + PodYaml("a", "cpu: 1", "k8s.v1.cni.cncf.io/networks: 'vf,made'"));
  EXPECT_EQ(run.Pod("a").phase, PodPhase::kRunning);
  EXPECT_EQ(run.Pod("a").devices.size(), 2U);
  EXPECT_EQ(RunOf(cluster + RailPod("vf,made", 1)).Pod("a").reason, "ContainerCreating");
}

// How many pods of one unit run on a node with two NICs.
double UnitsOffered(std::string_view resource, const std::string& objects, std::string_view pool = "") {
  std::string yaml = ScenarioYaml(
      fmt::format("until: 1m, pools: [{{name: p, nics: [{{name: ib0}}, {{name: ib1, device: '1021'}}], {}}}]", pool));
  for (int i = 0; i < 12; ++i) {
    yaml += PodYaml(fmt::format("p{}", i), fmt::format("{}: 1", resource), "", "tolerations: [{operator: Exists}]");
  }
  return RunOf(yaml + objects).Metric("pods_running");
}

TEST(SriovOperator, MakesAndOffersVfs) {
  const auto policy = [](std::string_view name, std::string_view spec) {
    return NetworkObject("SriovNetworkNodePolicy", fmt::format("name: {}, namespace: network-operator", name), spec);
  };
  const std::string all = policy("x", "resourceName: a, numVfs: 3, priority: 5, nicSelector: {vendor: 15b3}");
  const std::vector<std::pair<std::string, double>> cases{
      {all, 6},
      {policy("x", "resourceName: a, numVfs: 3, nicSelector: {deviceID: '1021', pfNames: [ib0, ib1]}"), 3},
      {policy("x", "resourceName: a, numVfs: 8, nicSelector: {pfNames: ['ib0#2-3']}"), 2},
      {policy("x", "resourceName: a, numVfs: 2, nicSelector: {vendor: 15b3}, nodeSelector: {a: b}"), 0},
      {policy("x",
              "resourceName: a, numVfs: 2, nicSelector: {vendor: 15b3}, "
              "nodeSelector: {feature.node.kubernetes.io/pci-15b3.sriov.capable: 'true'}"),
       4},
      {policy("x", "resourceName: a, numVfs: 2, nicSelector: {}"), 0},
      {all + policy("z", "resourceName: a, numVfs: 1, priority: 4, nicSelector: {vendor: 15b3}"), 2},
      {all + policy("z", "resourceName: a, numVfs: 1, priority: 5, nicSelector: {vendor: 15b3}"), 6}};
  for (const auto& [objects, units] : cases) EXPECT_EQ(UnitsOffered("nvidia.com/a", objects), units) << objects;
  EXPECT_EQ(UnitsOffered("openshift.io/a",
                         NetworkObject("SriovNetworkNodePolicy", "name: x, namespace: openshift-sriov-network-operator",
                                       "resourceName: a, numVfs: 5, nicSelector: {pfNames: [ib1]}")),
            5);
}

TEST(NetworkOperator, ReachesOnlyTheNodesThatItsPolicyAllows) {
  struct Case {
    const char *pool, *policy;
    double units;
  };
  constexpr const char* kAffinity =
      "nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
      "[{matchExpressions: [{key: ib, operator: Exists}]}]}}";
  const std::vector<Case> cases{{"taints: [{key: nvidia.com/gpu, effect: NoSchedule}]", "", 3},
                                {"taints: [{key: ml, effect: NoSchedule}]", "", 0},
                                {"taints: [{key: ml, effect: NoSchedule}]", "tolerations: [{operator: Exists}]", 3},
                                {"", kAffinity, 0},
                                {"labels: {ib: a}", kAffinity, 3}};
  for (const Case& c : cases) {
    const std::string spec = fmt::format(
        "rdmaSharedDevicePlugin: {{config: {{configList: [{{resourceName: a, rdmaHcaMax: 3, devices: [ib0]}}]}}}}, {}",
        c.policy);
    EXPECT_EQ(UnitsOffered("rdma/a", NetworkObject("NicClusterPolicy", "name: x", spec), c.pool), c.units) << c.pool;
  }
}

}  // namespace
}  // namespace fakefleet
