#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "fake_devices/machine.h"
#include "sim/explain.h"
#include "tests/scenarios/kube/manifests.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

// One node with one A100 40GB. The arguments are further fields.
std::string OneA100(std::string_view pool = "", std::string_view nvidia = "", std::string_view spec = "") {
  return ScenarioYaml(fmt::format(
      "pools: [{{name: n, nvidia: {{product: NVIDIA-A100-SXM4-40GB, count: 1, {}}}, {}}}], {}", nvidia, pool, spec));
}

std::string OperatorPolicy(std::string_view spec) {
  return fmt::format("{{apiVersion: nvidia.com/v1, kind: ClusterPolicy, spec: {{{}}}}}\n---\n", spec);
}

std::string DriverYaml(std::string_view name, std::string_view spec) {
  return fmt::format(
      "{{apiVersion: nvidia.com/v1alpha1, kind: NVIDIADriver, metadata: {{name: {}}}, spec: {{{}}}}}\n---\n", name,
      spec);
}

std::string OperandFile(std::string_view key, std::string_view fields) {
  return fmt::format(
      "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c}}, data: {{{}: '{{version: v1, {}}}'}}}}\n---\n", key,
      fields);
}

struct OperatorCase {
  std::string name, yaml;
  int gpus;
  std::string said;  // In a warning or a complaint. Empty: there is none.
};

void ExpectGpusOnOffer(const std::vector<OperatorCase>& cases) {
  for (const OperatorCase& c : cases) {
    SCOPED_TRACE(c.name);
    LoadedScenario loaded = manifests::LoadText(c.yaml);
    const Machine machine(loaded.scenario.node_groups.at(0));
    EXPECT_EQ(AmountOf(machine.node().allocatable, kNvidiaGpu).value, c.gpus);
    loaded.warnings.insert(loaded.warnings.end(), machine.complaints().begin(), machine.complaints().end());
    if (c.said.empty()) {
      EXPECT_THAT(loaded.warnings, IsEmpty());
    } else {
      EXPECT_THAT(loaded.warnings, Contains(HasSubstr(c.said)));
    }
  }
}

TEST(GpuOperator, TheEnvironmentsStrategyBeatsTheFiles) {
  const std::string pool = OneA100("", "migConfig: all-1g.5gb");
  const std::string named = "devicePlugin: {config: {name: c, default: a}}";
  const std::string single = OperandFile("a", "flags: {migStrategy: single}");
  ExpectGpusOnOffer({
      {"the chart's", pool, 7, ""},
      {"none stated", pool + OperatorPolicy(""), 1, "under migStrategy none"},
      {"only the file's", pool + OperatorPolicy(named) + single, 7, ""},
      {"both", pool + OperatorPolicy(named + ", mig: {strategy: mixed}") + single, 0, "has no effect"},
      {"the plugin's variable",
       pool + OperatorPolicy("mig: {strategy: mixed}, devicePlugin: {env: [{name: MIG_STRATEGY, value: single}]}"), 7,
       ""},
      {"a DaemonSet's, without the operator",
       pool + single +
           "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: d}, spec: {selector: {matchLabels: {a: b}}, "
           "template: {metadata: {labels: {a: b}}, spec: {containers: [{name: nvidia-device-plugin-ctr, image: i, "
           "env: [{name: MIG_STRATEGY, value: mixed}]}]}}}}",
       0, ""},
      {"of a file that nothing selects", pool + OperatorPolicy("devicePlugin: {config: {name: c}}") + single, 1,
       "no default key"},
      {"the pool's",
       OneA100("", "migConfig: all-1g.5gb, migStrategy: single") + OperatorPolicy("mig: {strategy: none}"), 7, ""},
  });
}

TEST(GpuOperator, ItsPodsNeedTolerations) {
  const auto tainted = [](std::string_view key, std::string_view effect = "NoSchedule") {
    return OneA100(fmt::format("taints: [{{key: {}, effect: {}}}]", key, effect));
  };
  const std::string team = "daemonsets: {tolerations: [{key: team, operator: Exists}]}";
  const std::string deferring = OperatorPolicy(team + ", driver: {useNvidiaDriverCRD: true}");
  ExpectGpusOnOffer({
      {"no policy", tainted("team"), 1, ""},
      {"their own", tainted("nvidia.com/gpu") + OperatorPolicy(""), 1, ""},
      {"of another effect", tainted("nvidia.com/gpu", "NoExecute") + OperatorPolicy(""), 0, "nvidia.com/gpu:NoExecute"},
      {"another taint", tainted("team") + OperatorPolicy(""), 0, "daemonsets.tolerations"},
      {"a preference", tainted("team", "PreferNoSchedule") + OperatorPolicy(""), 1, ""},
      {"a DaemonSet's", tainted("node.kubernetes.io/disk-pressure") + OperatorPolicy(team), 1, ""},
      {"stated", tainted("team") + OperatorPolicy(team), 1, ""},
      {"stated in place of their own", tainted("nvidia.com/gpu") + OperatorPolicy(team), 0, "nvidia.com/gpu"},
      {"not the driver's", tainted("team") + deferring + DriverYaml("d", ""), 0, "NVIDIADriver's tolerations"},
      {"the driver's too", tainted("team") + deferring + DriverYaml("d", "tolerations: [{operator: Exists}]"), 1, ""},
  });
  const PodExplanation explanation =
      ExplainPod(ScenarioOf(tainted("team") + OperatorPolicy("") +
                            PodYaml("p", "nvidia.com/gpu: 1", "", "tolerations: [{operator: Exists}]")),
                 "default/p", WhichAttempt::kLast);
  EXPECT_THAT(explanation.causes, Contains(HasSubstr("do not tolerate the taint team")));
  ASSERT_FALSE(explanation.suggestions.empty());
  EXPECT_EQ(explanation.suggestions.front().kind, "operator-toleration");
}

TEST(GpuOperator, MigManagerKnowsOnlyItsOwnNames) {
  const std::string own = OperatorPolicy("mig: {strategy: single}, migManager: {config: {name: c}}");
  const std::string halves =
      R"(mig-configs: {halves: [{device-filter: "0x20B010DE:0x134F10DE", devices: all, mig-enabled: true, )"
      "mig-devices: {3g.20gb: 2}}]}";
  const std::string file = OperandFile("config.yaml", halves);
  const auto pool = [](std::string_view layout, std::string_view subsystem = "0x134F10DE") {
    return OneA100("", fmt::format("migConfig: {}, subsystem: {}", layout, subsystem));
  };
  ExpectGpusOnOffer({
      {"another card's", pool("all-2g.20gb"), 1, "not present"},
      {"beside the standard ones", pool("all-1g.5gb") + file, 7, ""},
      {"in their place", pool("all-1g.5gb") + own + file, 1, "replaces the standard names"},
      {"its own", pool("halves") + own + file, 2, ""},
      {"another board's", pool("halves", "0x144E10DE") + own + file, 1, ""},
      {"under another key", pool("halves") + own + OperandFile("mig.yaml", halves), 1, "reads only config.yaml"},
      {"kept off the node",
       OneA100("labels: {nvidia.com/mig.config: all-1g.5gb, nvidia.com/gpu.deploy.mig-manager: 'false'}"), 1, ""},
  });
  const std::string pod = PodYaml("p", "nvidia.com/gpu: 1");
  EXPECT_EQ(manifests::ErrorsOf(OneA100("", "migConfig: halves") + file + pod).size(), 1U);
  EXPECT_EQ(manifests::ErrorsOf(pool("all-1g.5gb") + own + pod).size(), 1U);
}

TEST(GpuOperator, AnEventsSubsystemFilterIsAGuessUnlessThePoolTells) {
  const auto errors = [](std::string_view nvidia, std::string_view filter) {
    const std::string events = fmt::format(
        "events: [{{at: 1m, pool: n, migConfig: [{{device-filter: '{}', devices: all, mig-enabled: false}}]}}]",
        filter);
    return manifests::ErrorsOf(OneA100("", nvidia, events) + PodYaml("p", "nvidia.com/gpu: 1"));
  };
  EXPECT_EQ(errors("", "0x20B010DE:0x134F10DE").size(), 1U);
  EXPECT_THAT(errors("subsystem: 0x134F10DE", "0x20B010DE:0x134F10DE"), IsEmpty());
  EXPECT_THAT(errors("", "0x20B010DE"), IsEmpty());
  EXPECT_THAT(errors("", "0x233010DE:0x16C110DE"), IsEmpty());
}

TEST(GpuOperator, AnIgnoredKeyIsNamed) {
  const std::string resources = "resources: [{name: nvidia.com/gpu, replicas: 3}]";
  const auto file = [](const std::string& fields) { return OneA100() + OperandFile("a", fields); };
  ExpectGpusOnOffer({
      {"in another case", file("sharing: {timeslicing: {" + resources + "}}"), 3, ""},
      {"where case counts", file("sharing: {timeSlicing: {renamebydefault: true, " + resources + "}}"), 3,
       R"(did you mean "renameByDefault")"},
      {"misspelt", file("sharing: {time-slicing: {" + resources + "}}"), 1, R"(did you mean "timeSlicing")"},
      {"misspelt at the top", file("shareing: {mps: {" + resources + "}}"), 1, R"(did you mean "sharing")"},
      {"too high", file("timeSlicing: {" + resources + "}"), 1, "timeSlicing belongs under `sharing`"},
      {"under flags", file("flags: {renameByDefault: true}"), 1, "renameByDefault belongs under"},
      {"no such resource", file("sharing: {mps: {resources: [{name: gpus, replicas: 2}]}}"), 1, "nvidia.com/gpus"},
      {"in a policy", OneA100() + OperatorPolicy("devicePlugin: {tolerations: []}"), 1, "under `daemonsets`"},
  });
}

TEST(GpuOperator, NodesForVirtualMachinesOfferContainersNothing) {
  const auto labelled = [](std::string_view workload) {
    return OneA100(fmt::format("labels: {{nvidia.com/gpu.workload.config: {}}}", workload));
  };
  const std::string vms = OperatorPolicy("sandboxWorkloads: {enabled: true, defaultWorkload: vm-passthrough}");
  ExpectGpusOnOffer({
      {"disabled", labelled("vm-vgpu") + OperatorPolicy(""), 1, ""},
      {"by label", labelled("vm-vgpu") + vms, 0, "vm-vgpu"},
      {"by default", OneA100() + vms, 0, "vm-passthrough"},
      {"kept for containers", labelled("container") + vms, 1, "not modelled"},
  });
}

TEST(GpuOperator, ExactlyOneDriverObjectOwnsANode) {
  const std::string policy = OperatorPolicy("driver: {useNvidiaDriverCRD: true}");
  const std::string gold = DriverYaml("gold", "version: 550.54.15, nodeSelector: {tier: gold}");
  const std::string fallback = DriverYaml("rest", "version: 580.82.07, default: true");
  const std::string pool = OneA100("labels: {tier: gold}");
  ExpectGpusOnOffer({
      {"not deferred to", pool + OperatorPolicy("") + gold, 1, "useNvidiaDriverCRD"},
      {"none", OneA100() + policy + gold, 0, "no NVIDIADriver selects"},
      {"two", pool + policy + gold + DriverYaml("all", ""), 0, "both match"},
  });
  const auto driver_of = [](const std::string& yaml) {
    return ScenarioOf(yaml).node_groups.at(0).hardware->nvidia.value_or(NvidiaGpus{}).driver;
  };
  EXPECT_EQ(driver_of(pool + policy + gold + fallback), "550.54.15");
  EXPECT_EQ(driver_of(OneA100() + policy + gold + fallback), "580.82.07");
}

TEST(GpuOperator, TheToolkitSetsUpTheRuntime) {
  struct Case {
    std::string yaml;
    bool plain_runs, classed_runs;
  };
  const std::string off = "cdi: {enabled: false}";
  const std::string openshift = OneA100("labels: {node.openshift.io/os_id: rhcos}");
  const std::vector<Case> cases = {
      {OneA100() + OperatorPolicy(off), true, true},
      {OneA100() + OperatorPolicy(off + ", toolkit: {env: [{name: CONTAINERD_SET_AS_DEFAULT, value: 'false'}]}"), false,
       true},
      {openshift + OperatorPolicy(""), true, true},
      {openshift + OperatorPolicy(off), true, false},
      {openshift + OperatorPolicy(off + ", toolkit: {env: [{name: CRIO_CONFIG_MODE, value: config}]}"), true, true},
      {OneA100("runtime: {engine: crio, cdi: false}"), true, false},
      {OneA100() + OperatorPolicy(off + ", operator: {defaultRuntime: crio}"), true, false},
      {OneA100("runtime: {engine: containerd}") + OperatorPolicy(off + ", operator: {defaultRuntime: crio}"), true,
       true},
      {OneA100() + OperatorPolicy(off + ", operator: {runtimeClass: gpu}"), true, false},
      {OneA100() + OperatorPolicy("cdi: {nriPluginEnabled: true}"), true, false},
  };
  const auto runs = [](const std::string& yaml, std::string_view spec) {
    return RunOf(yaml + PodYaml("p", "nvidia.com/gpu: 1", "", spec)).Pod("p").reason.empty();
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.yaml);
    EXPECT_EQ(runs(c.yaml, ""), c.plain_runs);
    EXPECT_EQ(runs(c.yaml, "runtimeClassName: nvidia"), c.classed_runs);
  }
  const std::string hosts_own = OperatorPolicy(off + ", toolkit: {enabled: false}") + PodYaml("p", "nvidia.com/gpu: 1");
  EXPECT_EQ(manifests::ErrorsOf(OneA100() + hosts_own).size(), 1U);
  EXPECT_THAT(manifests::ErrorsOf(OneA100("runtime: {default: nvidia}") + hosts_own), IsEmpty());
}

std::string XidAtTenMinutes(int code, std::string_view later = "", std::string_view nvidia = "") {
  return OneA100("", nvidia,
                 fmt::format("events: [{{at: 10m, node: n-0, xid: {{gpu: 0, code: {}}}}}, {}]", code, later));
}

std::string HourOnAGpu(std::string_view restart_policy) {
  return PodYaml("p", "nvidia.com/gpu: 1", "fakefleet/duration: 1h", fmt::format("restartPolicy: {}", restart_policy));
}

TEST(FatalXid, StopsTheWorkAndThePodFollowsItsPolicy) {
  struct Case {
    const char* name;
    std::string yaml;
    PodPhase phase;
    const char* reason;
  };
  const std::string unchecked = OperatorPolicy("devicePlugin: {env: [{name: DP_DISABLE_HEALTHCHECKS, value: all}]}");
  const std::string never = HourOnAGpu("Never");
  const std::vector<Case> cases = {
      {"never restarted", XidAtTenMinutes(79) + never, PodPhase::kFailed, "GpuFailed"},
      {"restarted", XidAtTenMinutes(79) + HourOnAGpu("OnFailure"), PodPhase::kRunning, "CrashLoopBackOff"},
      {"an application's fault", XidAtTenMinutes(31) + never, PodPhase::kSucceeded, ""},
      {"a corrected error", XidAtTenMinutes(92) + never, PodPhase::kSucceeded, ""},
      {"unseen by the plugin", XidAtTenMinutes(79) + unchecked + never, PodPhase::kFailed, "GpuFailed"},
      {"a replica that is still offered",
       XidAtTenMinutes(79, "", "sharing: {timeSlicing: {resources: [{name: gpu, replicas: 2}]}}") +
           PodYaml("p", "nvidia.com/gpu: 1", "fakefleet/submit-at: 20m", "restartPolicy: Never"),
       PodPhase::kFailed, "Error"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome run = RunOf(c.yaml);
    EXPECT_EQ(run.Pod("p").phase, c.phase);
    EXPECT_EQ(run.Pod("p").reason, c.reason);
  }
}

TEST(FatalXid, WorkStartsAgainWhenThePluginRestarts) {
  const Outcome run =
      RunOf(XidAtTenMinutes(79, "{at: 30m, node: n-0, label: {nvidia.com/gpu.deploy.device-plugin: 'true'}}") +
            HourOnAGpu("Always"));
  EXPECT_EQ(run.Pod("p").finished, 5400);
  EXPECT_DOUBLE_EQ(run.Metric("gpu_hours_lost"), 1.0 / 6);
  const Outcome rebooted = RunOf(XidAtTenMinutes(79, "{at: 20m, node: n-0, fail: 10m}") +
                                 PodYaml("p", "nvidia.com/gpu: 1", "fakefleet/submit-at: 15m"));
  EXPECT_EQ(rebooted.Pod("p").bound, 1800);
}

TEST(FatalXid, RestartsInPlaceUseUpAJobsBackoffLimit) {
  const Outcome run = RunOf(
      XidAtTenMinutes(79) +
      "{apiVersion: batch/v1, kind: Job, metadata: {name: j, annotations: {fakefleet/duration: 1h}}, spec: {template: "
      "{spec: {restartPolicy: OnFailure, containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: "
      "1}}}]}}}}");
  EXPECT_EQ(run.Job("j").state, PodPhase::kFailed);
  EXPECT_EQ(run.Job("j").finished, 600 + 10 + 20 + 40 + 80 + 160);
}

}  // namespace
}  // namespace fakefleet
