#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "models/core/random.h"
#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

using testing::HasSubstr;

// One node each. Those with A100s have one card, and the others four.
constexpr std::string_view kWholePool = "{name: nv, count: 1, resources: {nvidia.com/gpu: 4}}";
constexpr std::string_view kIntelPool = "{name: intel, count: 1, intel: {fakedev: {DevCount: 4}}}";
constexpr std::string_view kSharedIntelPool =
    "{name: shared, count: 1, intel: {fakedev: {DevCount: 4}, sharedDevNum: 2}}";
constexpr std::string_view kManagedIntelPool =
    "{name: gas, count: 1, intel: {fakedev: {DevCount: 4}, sharedDevNum: 4, resourceManager: true}}";
constexpr std::string_view kXePool = "{name: xe, count: 1, resources: {gpu.intel.com/xe: 4}}";

std::string A100Pool(std::string_view name, std::string_view fields) {
  return fmt::format(
      "{{name: {}, count: 1, nvidia: {{product: NVIDIA-A100-SXM4-80GB, count: 1, migStrategy: mixed, {}}}}}", name,
      fields);
}
std::string BalancedPool() { return A100Pool("mig", "migConfig: all-balanced"); }
std::string RenamedPool() {
  return A100Pool("sliced",
                  "sharing: {timeSlicing: {renameByDefault: true, resources: [{name: nvidia.com/gpu, replicas: 4}]}}");
}

std::string Fleet(std::initializer_list<std::string_view> pools, std::string_view more) {
  return ScenarioYaml(fmt::format("controlPlane: ideal, pools: [{}], {}", fmt::join(pools, ", "), more));
}

using ResourceHours = std::map<std::string, double>;

// By "NAME ACCOUNT", with the domain left out, where it is not zero.
ResourceHours HoursByResource(const RunResult& result) {
  ResourceHours hours;
  for (const auto& [name, metrics] : result.resources) {
    for (const MetricInfo& info : kMetrics) {
      if (info.unit != FigureUnit::kGpuHours || info.metric == Metric::kGpuHoursTotal) continue;
      const double rounded = std::round(metrics.Total(info.metric) * 100) / 100;
      if (rounded > 0) hours[fmt::format("{} {}", name.substr(name.find('/') + 1), info.name.substr(10))] = rounded;
    }
  }
  return hours;
}

TEST(LedgerByResource, CountsOnlyTheCardsThatWaitingJobsCanUse) {
  struct Case {
    const char* name;
    std::string input;
    ResourceHours expected;
  };
  const std::string both_vendors = R"(
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: both, annotations: {fakefleet/duration: 1h}}
spec:
  pytorchReplicaSpecs:
    Master: {template: {spec: {containers: [{name: pytorch, image: x, resources: {limits: {gpu.intel.com/i915: 1}}}]}}}
    Worker: {template: {spec: {containers: [{name: pytorch, image: x, resources: {limits: {nvidia.com/gpu: 4}}}]}}}
)";
  const std::vector<Case> cases = {
      {"another vendor",
       Fleet({kWholePool, kIntelPool}, "workloads: [{name: w, gpus: 3, count: 2, duration: 1h}]"),
       {{"gpu useful", 6}, {"gpu fragmented", 1}, {"gpu no_demand", 1}, {"i915 no_demand", 8}}},
      {"another driver",
       Fleet({kIntelPool, kXePool},
             "workloads: [{name: w, gpus: 4, resource: gpu.intel.com/xe, count: 2, duration: 1h}]"),
       {{"xe useful", 8}, {"i915 no_demand", 8}}},
      {"slices of another size",
       Fleet({BalancedPool()},
             "workloads: [{name: w, gpus: 2, resource: nvidia.com/mig-1g.10gb, count: 7, duration: 1h}]"),
       {{"mig-1g.10gb useful", 2}, {"mig-2g.20gb no_demand", 2}, {"mig-3g.40gb no_demand", 3}}},
      {"renamed replicas",
       Fleet({kWholePool, RenamedPool()},
             "workloads: [{name: w, gpus: 1, resource: nvidia.com/gpu.shared, count: 8, duration: 1h}]"),
       {{"gpu.shared useful", 2}, {"gpu no_demand", 8}}},
      {"shared cards",
       Fleet({kWholePool, kSharedIntelPool},
             "workloads: [{name: w, gpus: 1, resource: gpu.intel.com/i915, count: 16, duration: 1h}]"),
       {{"i915 useful", 8}, {"gpu no_demand", 8}}},
      {"a resource that no node offers",
       Fleet({kIntelPool}, "until: 1h") + PodYaml("p", "nvidia.com/gpu: 1"),
       {{"i915 no_demand", 4}}},
      {"a failure",
       Fleet({kWholePool, kIntelPool},
             "until: 2h, events: [{at: 1h, node: intel-0, fail: 2h}], workloads: [{name: w, gpus: 2, resource: "
             "gpu.intel.com/i915, duration: 3h}]"),
       {{"i915 lost", 2}, {"i915 down", 4}, {"i915 no_demand", 2}, {"gpu no_demand", 8}}},
      {"a job on both, which waits for one",
       Fleet({kWholePool, kIntelPool}, "policy: gang, workloads: [{name: w, gpus: 4, duration: 1h}]") + both_vendors,
       {{"gpu useful", 8}, {"i915 useful", 1}, {"i915 stranded", 1}, {"i915 no_demand", 6}}},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(HoursByResource(RunOf(c.input).result), c.expected);
  }
}

TEST(LedgerByResource, FollowsANewLayout) {
  const Outcome run =
      RunOf(Fleet({A100Pool("a", "")}, R"(until: 3h, events: [{at: 1h, node: a-0, migConfig: all-1g.10gb}],
      workloads: [{name: w, gpus: 1, resource: nvidia.com/mig-1g.10gb, count: 7, duration: 1h}])"));
  ResourceHours hours = HoursByResource(run.result);
  EXPECT_EQ(hours["gpu no_demand"], 1);
  EXPECT_EQ(hours["mig-1g.10gb useful"], 1);
  const auto first = [&](std::string_view name) {
    return std::ranges::find(run.samples, name, &SampleRecord::name)->value;
  };
  EXPECT_DOUBLE_EQ(first("gpus{nvidia.com/gpu}"), 1);
  EXPECT_DOUBLE_EQ(first("gpus_waiting{nvidia.com/mig-1g.10gb}"), 1);
}

TEST(LedgerByResource, AddsNoSeriesForAnOnlyResource) {
  const Outcome run = RunOf(Fleet({kIntelPool}, "workloads: [{name: w, gpus: 4, duration: 1h}]"));
  EXPECT_THAT(run.result.resources, testing::ElementsAre(ResourceResult{"gpu.intel.com/i915", run.result.metrics}));
  for (const SampleRecord& sample : run.samples) EXPECT_THAT(sample.name, testing::Not(HasSubstr("{")));
}

TEST(LedgerByResource, CountsPodsThatAControllerHoldsBackAsDemand) {
  const Outcome run = RunOf(GpuNodes(50, "until: 10s") + Controller("batch/v1", "Job", "j", "parallelism: 400", 1),
                            {"controlPlane=real"});
  EXPECT_EQ(run.Metric("gpu_hours_no_demand"), 0);
  EXPECT_GT(run.Metric("gpu_hours_policy"), run.Metric("gpu_hours_total") / 2);
}

TEST(LoadByResource, IsAShareOfTheCardsThatTheJobsCanUse) {
  const Outcome run = RunOf(Fleet({kWholePool, kIntelPool, kXePool}, R"(until: 5d, workloads: [
      {name: a, gpus: 1, arrival: {load: 0.2}, duration: 1h},
      {name: b, gpus: 1, resource: gpu.intel.com/i915, arrival: {load: 1.5}, duration: 1h}])"));
  const auto load = [&](std::size_t position) {
    return run.result.resources.at(position).metrics[Metric::kOfferedLoad].value();
  };
  EXPECT_NEAR(load(0), 1.5, 0.2);
  EXPECT_EQ(load(1), 0);
  EXPECT_NEAR(load(2), 0.2, 0.07);
  EXPECT_EQ(run.Metric("offered_load"), load(0));
  EXPECT_TRUE(IsOverloaded(run.result.metrics));
}

TEST(LoadByResource, LeavesOutSlicesThatNoInstanceCovers) {
  const Outcome run = RunOf(Fleet({kWholePool, A100Pool("a", "migConfig: all-3g.40gb")},
                                  "until: 20d, workloads: [{name: w, gpus: 1, resource: nvidia.com/mig-3g.40gb, "
                                  "arrival: {load: 0.5}, duration: 1h}]"));
  EXPECT_NEAR(run.Metric("jobs"), 20 * 24, 50);
  EXPECT_NEAR(run.Metric("offered_load"), run.Metric("jobs") / (2 * 20 * 24), 0.01);
}

// Pods of an hour, which ask for one unit of the resource.
std::string PodsOf(std::string_view name, std::string_view resource, std::string_view fields, std::string_view spec) {
  return fmt::format(
      "{{name: {}, duration: 1h, {}, template: {{apiVersion: v1, kind: Pod, spec: {{restartPolicy: Never, containers: "
      "[{{name: c, image: x, resources: {{limits: {{{}: 1}}}}}}], {}}}}}}}",
      name, fields, resource, spec);
}

constexpr std::string_view kTwoProducts =
    "{name: old, count: 3, labels: {p: old}, resources: {nvidia.com/gpu: 4}}, "
    "{name: new, count: 1, labels: {p: new}, resources: {nvidia.com/gpu: 4}}";

TEST(LoadByResource, GoesByTheUnitsOnTheNodesThatTheJobsAllow) {
  struct Case {
    const char* name;
    std::string pools, resource, spec;
    double pods_at_once;
  };
  const std::string intel = fmt::format(
      "{}, {{name: s, count: 1, labels: {{p: s}}, intel: {{fakedev: {{DevCount: 4}}, sharedDevNum: 2}}}}", kIntelPool);
  const auto tainted = [](std::string_view key) {
    return fmt::format(
        "{}, {{name: t, count: 2, resources: {{nvidia.com/gpu: 4}}, taints: [{{key: {}, effect: NoSchedule}}]}}",
        kWholePool, key);
  };
  const std::string sliced =
      A100Pool("s", "sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}");
  const std::string gpu = "nvidia.com/gpu", products(kTwoProducts);
  const std::vector<Case> cases = {
      {"shared beside whole", intel, "gpu.intel.com/i915", "", 12},
      {"only the shared", intel, "gpu.intel.com/i915", "nodeSelector: {p: s}", 8},
      {"time slices beside whole", fmt::format("{}, {}", kWholePool, sliced), gpu, "", 8},
      {"either product", products, gpu, "", 16},
      {"a selector", products, gpu, "nodeSelector: {p: new}", 4},
      {"an affinity", products, gpu,
       "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
       "[{matchExpressions: [{key: p, operator: NotIn, values: [new]}]}]}}}",
       12},
      {"a selector that no node matches", products, gpu, "nodeSelector: {p: later}", 16},
      {"a taint", tainted("team"), gpu, "", 4},
      {"a toleration", tainted("team"), gpu, "tolerations: [{key: team, operator: Exists}]", 12},
      {"a cordon", tainted("node.kubernetes.io/unschedulable"), gpu, "", 12},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const auto run = [&c](std::string_view fields) {
      return RunOf(
          Fleet({c.pools}, fmt::format("until: 30h, workloads: [{}]", PodsOf("w", c.resource, fields, c.spec))));
    };
    const Outcome steady = run("arrival: {every: 30m}");
    EXPECT_NEAR(steady.Metric("sustained_load"), 2 / c.pods_at_once, 1e-9);
    EXPECT_NEAR(steady.Metric("offered_load"), 2 / c.pods_at_once * 61 / 60, 1e-9);
    EXPECT_EQ(run("arrival: {load: 0.5}").Metric("jobs"),
              run(fmt::format("arrival: {{poisson: {}/h}}", c.pods_at_once / 2)).Metric("jobs"));
  }
}

TEST(LoadByResource, IsThatOfTheBusiestNodesToWhichAStreamIsConfined) {
  for (const auto& [gap_of_others, load] : {std::pair{"1h", 3.0 / 4}, {"4m", 18.0 / 16}}) {
    const Outcome run = RunOf(
        Fleet({kTwoProducts},
              fmt::format("until: 20h, workloads: [{}, {}]",
                          PodsOf("new", "nvidia.com/gpu", "arrival: {every: 20m}", "nodeSelector: {p: new}"),
                          PodsOf("any", "nvidia.com/gpu", fmt::format("arrival: {{every: {}}}", gap_of_others), ""))));
    EXPECT_NEAR(run.Metric("sustained_load"), load, 1e-9) << gap_of_others;
  }
}

TEST(LoadByResource, OfWholeCardsLeavesOutThoseThatAreShared) {
  const Outcome run = RunOf(Fleet({kIntelPool, kSharedIntelPool},
                                  "until: 20h, workloads: [{name: w, gpus: 2, arrival: {every: 1h}, duration: 1h}]"));
  EXPECT_NEAR(run.Metric("sustained_load"), 0.5, 1e-9);
}

TEST(SizedJobs, AskForTheirResourceAndTolerateItsTaint) {
  struct Case {
    const char* name;
    std::string input, resource;
    std::size_t pods;
  };
  const auto jobs = [](std::string_view fields) {
    return fmt::format("workloads: [{{name: w, duration: 1h, {}}}]", fields);
  };
  const std::vector<Case> cases = {
      {"the only one",
       Fleet({"{name: i, count: 2, intel: {fakedev: {DevCount: 4}}, taints: [{key: gpu.intel.com/i915, effect: "
              "NoSchedule}]}"},
             jobs("gpus: 6")),
       "gpu.intel.com/i915", 2},
      {"one of several", Fleet({kWholePool, kIntelPool}, jobs("gpus: 4")), "nvidia.com/gpu", 1},
      {"the only profile", Fleet({A100Pool("a", "migConfig: all-1g.10gb")}, jobs("gpus: 7")), "nvidia.com/mig-1g.10gb",
       1},
      {"a Node object",
       Fleet({}, jobs("gpus: 2")) +
           "{apiVersion: v1, kind: Node, metadata: {name: node}, status: {allocatable: {pods: 9, amd.com/gpu: 2}}}",
       "amd.com/gpu", 1},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome run = RunOf(c.input);
    EXPECT_EQ(run.Metric("jobs_completed"), 1);
    ASSERT_EQ(run.pods.size(), c.pods);
    EXPECT_EQ(run.pods.front().devices.at(0).resource, c.resource);
  }
}

TEST(SizedJobs, RefuseAResourceThatCannotBeMeant) {
  for (const auto& [fields, message] : std::map<std::string, std::string>{
           {"gpus: 1, resource: gpu.intel.com/xe", "use gpu.intel.com/i915 or nvidia.com/gpu"},
           {"gpus: 1, resource: cpu", "no node offers GPUs as"},
           {"gpus: 1, resource: 'a\"b'", "resource"},
           {"template: {kind: Pod}, resource: nvidia.com/gpu", "jobs that have no manifest"}}) {
    const std::string input = Fleet({kWholePool, kIntelPool}, fmt::format("workloads: [{{name: w, {}}}]", fields));
    EXPECT_THAT([&input] { ScenarioOf(input); }, testing::ThrowsMessage<std::exception>(HasSubstr(message))) << fields;
  }
}

TEST(LedgerByResource, AddsUpInAnyFleet) {
  const std::vector<std::string> resources{"nvidia.com/gpu",        "gpu.intel.com/i915",     "gpu.intel.com/xe",
                                           "nvidia.com/gpu.shared", "nvidia.com/mig-1g.10gb", "nvidia.com/mig-3g.40gb"};
  const std::vector<std::string> policies{"kube-default", "gang+topology", "kueue",
                                          "volcano",      "las-gpu+fgd",   "backfill+binpack"};
  const std::vector<std::string> events{"node: mig-0, migConfig: all-disabled",
                                        "node: mig-0, migConfig: all-3g.40gb",
                                        "node: sliced-0, xid: {gpu: 0, code: 79}",
                                        "node: gas-0, fail: 20m",
                                        "node: xe-0, cordon: 1h",
                                        "node: mig-0, label: {nvidia.com/gpu.deploy.device-plugin: 'false'}"};
  for (std::uint64_t seed = 1; seed <= 18; ++seed) {
    RandomStream random(seed, "fleet", "");
    const auto any = [&random](const std::vector<std::string>& choices) {
      return choices[random.Below(choices.size())];
    };
    std::string workloads, happenings;
    for (int i = 0; i < 3; ++i) {
      workloads += fmt::format(
          "{{name: w{0}, priority: {0}, queue: q, resource: {1}, gpus: {{1: 3, 2: 1}}, arrival: {{load: 0.8}}, "
          "duration: 30m, checkpoint: 10m}}, ",
          i, any(resources));
      happenings += fmt::format("{{at: {}m, {}}}, ", (40 * i) + 10, any(events));
    }
    const std::string input = Fleet({kWholePool, kIntelPool, kManagedIntelPool, kXePool, BalancedPool(), RenamedPool()},
                                    fmt::format("seed: {}, until: 3h, policy: {}, faults: {{gpuMtbf: 20h, repair: "
                                                "20m}}, queues: [{{name: q, quota: 9}}], workloads: [{}], events: [{}]",
                                                seed, policies[seed % policies.size()], workloads, happenings));
    SCOPED_TRACE(input);
    const RunResult result = RunOf(input).result;
    EXPECT_NEAR(result.metrics.Total(Metric::kGpuHoursTotal), 18 * 3, 1e-9);
    EXPECT_GT(result.metrics.Total(Metric::kGpuHoursUseful), 0);
    for (const auto& [name, metrics] : result.resources) {
      if (workloads.find(name + ",") != std::string::npos) continue;
      EXPECT_NEAR(metrics.Total(Metric::kGpuHoursNoDemand) + metrics.Total(Metric::kGpuHoursDown),
                  metrics.Total(Metric::kGpuHoursTotal), 1e-9)
          << name;
    }
  }
}

}  // namespace
}  // namespace fakefleet
