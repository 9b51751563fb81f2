#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <sstream>

#include "scenarios/load.h"
#include "tests/sim/harness.h"
#include "tests/sim/scheduler/manifests.h"

namespace fakefleet::manifests {
namespace {

std::string ZonedNode(const std::string& name, int gpus = 8) {
  return Node(name, {.labels = fmt::format("topology.kubernetes.io/zone: {}", name[0]),
                     .allocatable = fmt::format("cpu: 64, memory: 64Gi, pods: 110, nvidia.com/gpu: {}", gpus)});
}

std::string StorageYaml(std::string_view kind, std::string_view metadata, std::string_view rest) {
  return fmt::format("{{apiVersion: {}, kind: {}, metadata: {{name: {}}}, {}}}\n---\n",
                     kind.starts_with("Persistent") ? "v1" : "storage.k8s.io/v1", kind, metadata, rest);
}

std::string WaitingClass(std::string_view name, std::string_view provisioner, std::string_view more = "") {
  return StorageYaml("StorageClass", name,
                     fmt::format("provisioner: {}, volumeBindingMode: WaitForFirstConsumer, {}", provisioner, more));
}

std::string Asks(std::string_view class_name, std::string_view mode = "ReadWriteOnce") {
  return fmt::format("spec: {{storageClassName: '{}', accessModes: [{}], resources: {{requests: {{storage: 1Gi}}}}}}",
                     class_name, mode);
}

std::string ClaimYaml(std::string_view name, std::string_view class_name, std::string_view mode = "ReadWriteOnce") {
  return StorageYaml("PersistentVolumeClaim", name, Asks(class_name, mode));
}

std::string VolumeYaml(std::string_view metadata, std::string_view spec, std::string_view mode = "ReadWriteOnce") {
  return StorageYaml("PersistentVolume", metadata,
                     fmt::format("spec: {{capacity: {{storage: 1Gi}}, accessModes: [{}], csi: {{driver: disk, "
                                 "volumeHandle: v}}, {}}}",
                                 mode, spec));
}

std::string OnHost(std::string_view node) {
  return fmt::format(
      "nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: kubernetes.io/hostname, operator: "
      "In, values: [{}]}}]}}]}}}}",
      node);
}

std::string Mounts(std::string_view claim) {
  return fmt::format("volumes: [{{name: v, persistentVolumeClaim: {{claimName: {}}}}}]", claim);
}

std::string Scratch(std::string_view class_name) {
  return fmt::format("volumes: [{{name: v, ephemeral: {{volumeClaimTemplate: {{{}}}}}}}]", Asks(class_name));
}

std::string GpuTemplate(int gpus, std::string_view spec) {
  return fmt::format(
      "{{metadata: {{labels: {{app: x}}}}, spec: {{containers: [{{name: pytorch, image: i, resources: {{limits: "
      "{{nvidia.com/gpu: {}}}}}}}], {}}}}}",
      gpus, spec);
}

std::string GangYaml(std::string_view name, int pods, int gpus, std::string_view spec, std::string_view times = "") {
  return fmt::format(
      "{{apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: {{name: {}, annotations: {{{}}}}}, spec: "
      "{{pytorchReplicaSpecs: {{Worker: {{replicas: {}, template: {}}}}}}}}}\n---\n",
      name, times, pods, GpuTemplate(gpus, spec));
}

std::string StatefulSetYaml(int replicas, int gpus, std::string_view class_name) {
  return fmt::format(
      "{{apiVersion: apps/v1, kind: StatefulSet, metadata: {{name: s}}, spec: {{replicas: {}, "
      "podManagementPolicy: Parallel, selector: {{matchLabels: {{app: x}}}}, template: {}, volumeClaimTemplates: "
      "[{{metadata: {{name: d}}, {}}}]}}}}\n---\n",
      replicas, GpuTemplate(gpus, ""), Asks(class_name));
}

// Empty if the input is read and run.
std::string ErrorOf(const std::string& yaml) {
  try {
    RunOf(yaml);
  } catch (const std::exception& thrown) {
    return thrown.what();
  }
  return "";
}

const std::string kByHand = WaitingClass("local", "kubernetes.io/no-provisioner");
const std::string kEachZone =
    "allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [a, b]}]}]";
const std::string kTwoZones = ZonedNode("a1") + ZonedNode("b1") + ZonedNode("b2");

TEST(Volumes, EachFilterRefusesItsNodes) {
  const std::string uses = Incoming({.spec = Mounts("c")});
  const std::string far = "node(s) didn't match PersistentVolume's node affinity";
  const std::string none = "node(s) didn't find available persistent volumes to bind";
  const std::string once =
      "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another "
      "pod";
  const std::string limited =
      StorageYaml("CSINode", "a1", "spec: {drivers: [{name: disk, nodeID: a1, allocatable: {count: 1}}]}") +
      WaitingClass("fast", "disk") + ClaimYaml("c", "fast") + ClaimYaml("other", "fast");
  struct Case {
    std::string rule, yaml, on_a, on_b;
  };
  const std::vector<Case> cases{
      {"a bound volume", VolumeYaml("v", OnHost("a1")) + ClaimYaml("c", "") + uses, "", far},
      {"the plugin is off", VolumeYaml("v", OnHost("a1")) + ClaimYaml("c", "") + uses +
                                Profiles("{plugins: {multiPoint: {disabled: [{name: VolumeBinding}]}}}")},
      {"a zone label", VolumeYaml("v, labels: {topology.kubernetes.io/zone: b__c}", "") + ClaimYaml("c", "") + uses,
       "node(s) had no available volume zone", ""},
      {"a local disk",
       kByHand + VolumeYaml("v", "storageClassName: local, " + OnHost("b1")) + Incoming({.spec = Scratch("local")}),
       none, ""},
      {"two reasons",
       kByHand + VolumeYaml("v", OnHost("a1")) + ClaimYaml("c", "") + ClaimYaml("d", "local") +
           Incoming({.spec = "volumes: [{name: c, persistentVolumeClaim: {claimName: c}}, {name: d, "
                             "persistentVolumeClaim: {claimName: d}}]"}),
       none, far + "+" + none},
      {"capacity",
       WaitingClass("fast", "disk") + StorageYaml("CSIDriver", "disk", "spec: {storageCapacity: true}") +
           StorageYaml("CSIStorageCapacity", "x",
                       "storageClassName: fast, capacity: 1Gi, nodeTopology: "
                       "{matchLabels: {topology.kubernetes.io/zone: a}}") +
           ClaimYaml("c", "fast") + uses,
       "", "node(s) did not have enough free storage"},
      {"one pod only",
       VolumeYaml("v", "", "ReadWriteOncePod") + ClaimYaml("c", "", "ReadWriteOncePod") +
           Running("first", "a1", {.spec = Mounts("c")}) + uses,
       once, once},
      {"the attach limit", limited + Running("first", "a1", {.spec = Mounts("other")}) + uses,
       "node(s) exceed max volume count", ""},
      {"an in-tree class counts for its CSI driver",
       StorageYaml("CSINode", "a1", "spec: {drivers: [{name: ebs.csi.aws.com, nodeID: a1, allocatable: {count: 0}}]}") +
           WaitingClass("gp2", "kubernetes.io/aws-ebs") + ClaimYaml("c", "gp2") + uses,
       "node(s) exceed max volume count", ""},
      {"a shared volume counts once", limited + Running("first", "a1", {.spec = Mounts("c")}) + uses},
      {"no claims in the input", uses},
      {"no classes in the input", ClaimYaml("c", "fast") + uses},
  };
  for (const Case& row : cases) {
    SCOPED_TRACE(row.rule);
    std::vector<std::string> reasons;
    for (const NodeVerdict& node : Decide(ZonedNode("a1") + ZonedNode("b1") + row.yaml).nodes) {
      reasons.push_back(fmt::to_string(fmt::join(node.reasons, "+")));
      EXPECT_EQ(node.detail.starts_with("the claim "), !node.reasons.empty()) << node.detail;
    }
    EXPECT_EQ(reasons, (std::vector{row.on_a, row.on_b}));
  }
}

TEST(Volumes, SayWhyAPodDoesNotRun) {
  const std::string disk = WaitingClass("fast", "disk") + ClaimYaml("c", "fast");
  struct Case {
    std::string yaml, spec, reason, message;
  };
  const std::vector<Case> cases{
      {disk, Mounts("absent"), "Unschedulable", "persistentvolumeclaim \"absent\" not found"},
      {kByHand + ClaimYaml("c", "retired"), Mounts("c"), "Unschedulable", "unbound immediate PersistentVolumeClaims"},
      {disk, "nodeName: a1, " + Mounts("c"), "FailedMount", "error processing PVC default/c: PVC is not bound"},
      {VolumeYaml("v", OnHost("b1")) + ClaimYaml("c", ""), "nodeName: a1, " + Mounts("c"), "FailedMount",
       "MountVolume.NodeAffinity check failed for volume \"v\" : no matching NodeSelectorTerms"},
      {disk, "nodeName: a1, " + Mounts("absent"), "FailedMount", "persistentvolumeclaims \"absent\" not found"},
      {VolumeYaml("v", "") + ClaimYaml("c", "") + Running("first", "b1", {.spec = Mounts("c")}) +
           StorageYaml("CSIDriver", "other", "spec: {}"),
       "nodeName: a1, " + Mounts("c"), "FailedAttachVolume",
       "Multi-Attach error for volume \"v\" Volume is already used by pod(s) first"},
      {VolumeYaml("v", "", "ReadWriteOncePod") + ClaimYaml("c", "", "ReadWriteOncePod") +
           Running("first", "a1", {.spec = Mounts("c")}),
       "nodeName: a1, " + Mounts("c"), "FailedMount", "ReadWriteOncePod access mode and is already in use"},
  };
  for (const Case& row : cases) {
    SCOPED_TRACE(row.message);
    const PodRow pod = RunOf(kTwoZones + row.yaml + PodYaml("p", "cpu: 1", "", row.spec)).Pod("p");
    EXPECT_EQ(pod.phase, PodPhase::kPending);
    EXPECT_EQ(pod.reason, row.reason);
    EXPECT_NE(pod.message.find(row.message), std::string::npos) << pod.message;
  }
}

// Each fills a node for 100 s.
std::string UserOfClaim(std::string_view name, std::string_view submitted = "0s") {
  return PodYaml(name, "nvidia.com/gpu: 8", fmt::format("fakefleet/duration: 100s, fakefleet/submit-at: {}", submitted),
                 Mounts("c"));
}

TEST(Volumes, ADiskIsAttachedToOneNodeAtATime) {
  const std::string disk = WaitingClass("fast", "disk", kEachZone);
  const auto by_hand = [](std::string_view source) {
    return StorageYaml("PersistentVolume", "v",
                       fmt::format("spec: {{storageClassName: fast, capacity: {{storage: 1Gi}}, accessModes: "
                                   "[ReadWriteOnce], {}}}",
                                   source));
  };
  const std::vector<std::pair<std::string, double>> cases{
      {disk + StorageYaml("CSIDriver", "disk", "spec: {}"), 200},
      {disk, 200},
      {disk + StorageYaml("CSIDriver", "disk", "spec: {attachRequired: false}"), 100},
      {WaitingClass("fast", "kubernetes.io/gce-pd"), 200},
      {WaitingClass("fast", "example.com/nfs", kEachZone), 100},
      {WaitingClass("fast", "kubernetes.io/no-provisioner") + VolumeYaml("v", "storageClassName: fast"), 200},
      {by_hand("awsElasticBlockStore: {volumeID: x}"), 200},
      {by_hand("iscsi: {targetPortal: t, iqn: x, lun: 0}"), 200},
      {by_hand("nfs: {server: s, path: /}"), 100},
  };
  for (const auto& [storage, finished] : cases) {
    SCOPED_TRACE(storage);
    const Outcome run = RunOf(ZonedNode("b1") + ZonedNode("b2") + storage + ClaimYaml("c", "fast") +
                              UserOfClaim("first") + UserOfClaim("second"));
    EXPECT_EQ(run.Pod("second").bound, 0);
    EXPECT_EQ(run.Pod("second").finished, finished);
  }
}

TEST(Volumes, ADumpWithoutCsiDriversOnlyWarnsOfASecondNode) {
  const Outcome run =
      RunOf(kTwoZones + VolumeYaml("v", "") + ClaimYaml("c", "") + Running("first", "b1", {.spec = Mounts("c")}) +
            PodYaml("p", "cpu: 1", "", "nodeName: a1, " + Mounts("c")));
  EXPECT_EQ(run.Pod("p").phase, PodPhase::kRunning);
  EXPECT_NE(fmt::to_string(fmt::join(run.result.warnings, " ")).find("kubectl get csidrivers"), std::string::npos);
}

TEST(Volumes, AGuessIsRefusedOnlyWhereItCanChangeTheAnswer) {
  const std::string one_zone = ZonedNode("b1") + ZonedNode("b2");
  const std::string first = ClaimYaml("c", "fast") + UserOfClaim("first");
  const std::string both = first + UserOfClaim("second", "1h");
  const std::string waits = WaitingClass("fast", "disk");
  const std::string at_once = StorageYaml("StorageClass", "fast", "provisioner: disk");
  const auto on = [](std::string_view name, std::string_view node, std::string_view submitted) {
    return PodYaml(name, "cpu: 1", fmt::format("fakefleet/duration: 1m, fakefleet/submit-at: {}", submitted),
                   fmt::format("nodeSelector: {{kubernetes.io/hostname: {}}}, {}", node, Mounts("c")));
  };
  const auto with_disk = [](std::string_view name, std::string_view disk) {
    return PodYaml(name, "cpu: 1", "", fmt::format("volumes: [{{name: v, gcePersistentDisk: {{pdName: {}}}}}]", disk));
  };
  const std::string volcano_job = fmt::format(
      "{{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {{name: j}}, spec: {{volumes: [{{mountPath: /d, "
      "volumeClaim: {{storageClassName: fast}}}}], tasks: [{{name: t, replicas: 1, template: {}}}]}}}}\n---\n",
      GpuTemplate(1, ""));
  struct Case {
    std::string rule, yaml, refusal;
  };
  const std::vector<Case> cases{
      {"one pod", kTwoZones + waits + first},
      {"one node", ZonedNode("b1") + waits + both},
      {"it might reach another zone", kTwoZones + waits + both, "a second pod uses"},
      {"it might be local", one_zone + waits + ClaimYaml("c", "fast") + on("p", "b1", "0s") + on("q", "b2", "1h"),
       "a second pod uses"},
      {"the class tells", kTwoZones + WaitingClass("fast", "disk", kEachZone) + both},
      {"a cloud's disk", kTwoZones + WaitingClass("fast", "ebs.csi.aws.com") + both},
      {"a regional disk",
       kTwoZones + WaitingClass("fast", "pd.csi.storage.gke.io", "parameters: {replication-type: regional-pd}") + both,
       "a second pod uses"},
      {"a dumped class", kTwoZones + WaitingClass("fast, uid: u", "disk") + both},
      {"made at once in the only zone", one_zone + at_once + both},
      {"made at once in some zone", kTwoZones + at_once + first, "before any pod is placed"},
      {"a job's own claim, and no storage", kTwoZones + volcano_job},
      {"a job's own claim", kTwoZones + waits + volcano_job, "volumeClaim is not modelled"},
      {"inline disks of their own", one_zone + with_disk("p", "x") + with_disk("q", "z")},
      {"a shared inline disk", one_zone + with_disk("p", "x") + with_disk("q", "x"), "without a claim"},
      {"an inline disk in some zone", kTwoZones + with_disk("p", "x"), "without a claim"},
  };
  for (const Case& row : cases) {
    const std::string error = ErrorOf(row.yaml);
    EXPECT_EQ(error.empty(), row.refusal.empty()) << row.rule << ": " << error;
    EXPECT_NE(error.find(row.refusal), std::string::npos) << row.rule << ": " << error;
  }
}

TEST(Volumes, AVictimRetakesItsClaimOnAnotherNodeAtMostOnce) {
  for (const int grace : {0, 1, 5, 30}) {
    SCOPED_TRACE(grace);
    const Outcome run = RunOf(
        ScenarioYaml("until: 20m") + kTwoZones + VolumeYaml("v", "", "ReadWriteOncePod") +
        ClaimYaml("c", "", "ReadWriteOncePod") +
        fmt::format("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: low}}, spec: {{replicas: 2, selector: "
                    "{{matchLabels: {{app: x}}}}, template: {}}}}}\n---\n",
                    GpuTemplate(1, fmt::format("terminationGracePeriodSeconds: {}, {}", grace, Mounts("c")))) +
        PodYaml("high", "cpu: 1", "fakefleet/submit-at: 60s, fakefleet/duration: 100s", "priority: 9, " + Mounts("c")));
    EXPECT_LE(run.Metric("preemptions"), 2);
    EXPECT_EQ(run.Pod("high").phase, PodPhase::kSucceeded);
    EXPECT_EQ(std::ranges::count(run.pods, PodPhase::kRunning, &PodRow::phase), 1);
  }
}

TEST(Volumes, ALostClaimIsNotSaidToBeIgnored) {
  const std::string yaml = kTwoZones + PodYaml("p", "cpu: 1", "", Mounts("c")) +
                           StorageYaml("PersistentVolumeClaim", "c, uid: u",
                                       "spec: {volumeName: v, accessModes: [ReadWriteOnce], resources: "
                                       "{requests: {storage: 1Gi}}}, status: {phase: Lost}");
  EXPECT_NE(RunOf(yaml).Pod("p").message.find("bound to non-existent persistentvolume \"v\""), std::string::npos);
  std::istringstream text(yaml);
  EXPECT_EQ(Load({.inputs = {"-"}, .standard_input = &text}).warnings, std::vector<std::string>{});
}

TEST(Volumes, ARetainedVolumeKeepsItsPartOfTheCapacity) {
  for (const auto& [policy, phase] : {std::pair("Delete", PodPhase::kSucceeded), {"Retain", PodPhase::kPending}}) {
    const Outcome run =
        RunOf(kTwoZones + WaitingClass("fast", "disk", fmt::format("reclaimPolicy: {}", policy)) +
              StorageYaml("CSIDriver", "disk", "spec: {storageCapacity: true}") +
              StorageYaml("CSIStorageCapacity", "x", "storageClassName: fast, capacity: 1Gi, nodeTopology: {}") +
              PodYaml("first", "cpu: 1", "fakefleet/duration: 100s", Scratch("fast")) +
              PodYaml("second", "cpu: 1", "fakefleet/duration: 100s", Scratch("fast")));
    EXPECT_EQ(run.Pod("second").phase, phase) << policy;
  }
}

TEST(Volumes, AClaimIsBoundEvenOnANodeWhoseDeathIsNotYetNoticed) {
  const Outcome run = RunOf(ScenarioYaml("events: [{at: 10s, node: a1, fail: 100s}]") + ZonedNode("a1") +
                            ZonedNode("b1", 1) + WaitingClass("fast", "disk", kEachZone) + ClaimYaml("c", "fast") +
                            PodYaml("first", "nvidia.com/gpu: 8", "fakefleet/submit-at: 20s", Mounts("c")) +
                            PodYaml("second", "cpu: 1", "fakefleet/submit-at: 1h",
                                    "nodeSelector: {topology.kubernetes.io/zone: b}, " + Mounts("c")));
  EXPECT_EQ(run.Pod("first").node, "a1");
  EXPECT_EQ(run.Pod("second").reason, "Unschedulable");
}

TEST(Volumes, AnEphemeralClaimFreesItsVolumeUnlessThatIsRetained) {
  for (const auto& [policy, phase] : {std::pair("Delete", PodPhase::kSucceeded), {"Retain", PodPhase::kPending}}) {
    const Outcome run =
        RunOf(kTwoZones + kByHand +
              VolumeYaml("v", fmt::format("storageClassName: local, persistentVolumeReclaimPolicy: {}, {}", policy,
                                          OnHost("a1"))) +
              PodYaml("first", "cpu: 1", "fakefleet/duration: 100s", Scratch("local")) +
              PodYaml("second", "cpu: 1", "fakefleet/duration: 100s", Scratch("local")));
    EXPECT_EQ(run.Pod("second").phase, phase) << policy;
  }
}

TEST(Volumes, AGangBindsItsSharedClaimWhereItFitsWhole) {
  const std::string zonal = WaitingClass("fast", "disk", kEachZone);
  for (int seed = 1; seed <= 8; ++seed) {
    const Outcome run = RunOf(ScenarioYaml(fmt::format("policy: gang, seed: {}", seed)) + kTwoZones + zonal +
                              ClaimYaml("c", "fast", "ReadWriteMany") + GangYaml("g", 2, 8, Mounts("c")));
    EXPECT_EQ((std::set{run.Pod("g-worker-0").node, run.Pod("g-worker-1").node}), (std::set<std::string>{"b1", "b2"}));
  }
}

TEST(Volumes, BadObjectsGetTheApiServersFieldPaths) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {StorageYaml("PersistentVolumeClaim", "c", "spec: {resources: {requests: {storage: 1Gi}}}"), "spec.accessModes"},
      {ClaimYaml("c", "", "ReadWriteOncePod, ReadWriteOnce"), "spec.accessModes"},
      {StorageYaml("PersistentVolumeClaim", "c", "spec: {accessModes: [ReadWriteOnce]}"), "spec.resources"},
      {VolumeYaml("v", "nodeAffinity: {}"), "spec.nodeAffinity.required"},
      {StorageYaml("StorageClass", "s", "provisioner: disk, volumeBindingMode: Lazy"), "volumeBindingMode"},
      {PodYaml("p", "cpu: 1", "", "volumes: [{name: v, persistentVolumeClaim: {}}]"),
       "spec.volumes[0].persistentVolumeClaim.claimName"},
      {PodYaml("p", "cpu: 1", "", "volumes: [{name: v, emptyDir: {}, persistentVolumeClaim: {claimName: c}}]"),
       "spec.volumes[0].persistentVolumeClaim"},
      {PodYaml("p", "cpu: 1", "", "volumes: [{name: v, persistantVolumeClaim: {claimName: c}}]"),
       "spec.volumes[0].persistantVolumeClaim"},
      {PodYaml("p", "cpu: 1", "", "volumes: [{name: v, persistentVolumeClaim: null, claimName: c}]"),
       "spec.volumes[0].claimName"},
      {StorageYaml("CSIDriver", "disk", "spec: {attachrequired: false}"), "spec.attachrequired"},
      {WaitingClass("s", "disk", "allowedTopologies: [{matchLabelExpressions: [{key: zone, values: []}]}]"),
       "allowedTopologies[0].matchLabelExpressions[0].values"},
  };
  for (const auto& [yaml, path] : cases) {
    const std::string error = ErrorOf(kTwoZones + yaml);
    EXPECT_NE(error.find(path + ":"), std::string::npos) << path << ": " << error;
  }
}

std::string RandomVolumeUsers(std::mt19937& random) {
  const auto below = [&](unsigned count) { return static_cast<int>(random() % count); };
  std::string yaml = kByHand + WaitingClass("fast", "disk") + ClaimYaml("zonal", "fast") +
                     ClaimYaml("once", "fast", "ReadWriteOncePod") + WaitingClass("nfs", "files") +
                     ClaimYaml("shared", "nfs", "ReadWriteMany") + StatefulSetYaml(3, 2, "local") +
                     "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9}\n---\n";
  if (below(2) == 0) yaml += StorageYaml("CSIDriver", "disk", "spec: {}");
  for (const std::string node : {"a1", "a2", "b1", "b2", "b3"}) {
    yaml += ZonedNode(node) + StorageYaml("CSINode", node,
                                          fmt::format("spec: {{drivers: [{{name: disk, nodeID: n, topologyKeys: "
                                                      "[topology.kubernetes.io/zone], allocatable: {{count: {}}}}}]}}",
                                                      1 + below(3)));
    for (int disk = below(3); disk > 0; --disk) {
      yaml += VolumeYaml(fmt::format("{}-{}", node, disk),
                         "storageClassName: local, persistentVolumeReclaimPolicy: Delete, " + OnHost(node));
    }
  }
  const std::vector<std::pair<std::string, std::string>> kinds{{"zonal", Mounts("zonal")},
                                                               {"once", Mounts("once")},
                                                               {"shared", Mounts("shared")},
                                                               {"local", Scratch("local")},
                                                               {"fast", Scratch("fast")}};
  for (int job = 0; job < 14; ++job) {
    const auto& [kind, volumes] = kinds[random() % kinds.size()];
    const int pods = kind == "once" ? 1 : 1 + below(3);
    const int gpus = 1 << below(4);
    const std::string spec = volumes + (below(3) == 0 ? ", priorityClassName: high" : "");
    const int submitted = below(900);
    yaml += GangYaml(fmt::format("{}-{}", kind, job), pods, gpus, spec,
                     fmt::format("fakefleet/submit-at: {}s, fakefleet/duration: {}s", submitted, 50 + below(400)));
  }
  return yaml;
}

TEST(Volumes, BindingsLastThroughGangsPreemptionAndFaults) {
  const std::vector<std::string> policies{"kube-default", "gang", "coscheduling", "volcano", "backfill", "kueue"};
  int restarted = 0;
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Outcome run =
        RunOf(ScenarioYaml(fmt::format("policy: {}, until: 2h, events: [{{at: 300s, node: b1, fail: 100s}}, "
                                       "{{at: 500s, node: a1, fail: 100s}}]",
                                       policies[seed % policies.size()])) +
              RandomVolumeUsers(random));
    std::map<std::string, std::string> homes;
    std::vector<std::pair<double, double>> exclusive;
    for (const PodRow& pod : run.pods) {
      if (!pod.bound) continue;
      if (pod.name.starts_with("s-")) {
        const auto [home, is_first] = homes.try_emplace(pod.name, pod.node);
        restarted += is_first ? 0 : 1;
        EXPECT_EQ(home->second, pod.node) << pod.name;
      } else if (pod.name.starts_with("zonal") || pod.name.starts_with("once")) {
        EXPECT_EQ(homes.try_emplace(pod.name.substr(0, 4), pod.node).first->second[0], pod.node[0]) << pod.name;
      }
      if (pod.name.starts_with("once")) exclusive.emplace_back(*pod.bound, pod.finished.value_or(1e9));
    }
    std::ranges::sort(exclusive);
    for (std::size_t i = 1; i < exclusive.size(); ++i) EXPECT_LE(exclusive[i - 1].second, exclusive[i].first);
  }
  EXPECT_GT(restarted, 0);
}

}  // namespace
}  // namespace fakefleet::manifests
