#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "scenarios/examples.h"
#include "scenarios/load.h"

namespace fakefleet {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;
using Lines = std::vector<std::string>;

LoadedScenario LoadInput(std::string_view text, const Lines& settings = {}) {
  std::istringstream input{std::string(text)};
  return Load({.inputs = {"-"}, .standard_input = &input, .settings = settings, .strict = true});
}

// `spec` is on line 3, and may use *pod, which asks for a GPU, lasts 5m and comes at 1m.
Scenario LoadSpec(std::string_view spec, const Lines& settings = {}) {
  constexpr std::string_view kHead =
      "{apiVersion: fakefleet/v1, kind: Scenario, metadata: {annotations: &pod {apiVersion: v1, kind: Pod,"
      " metadata: {annotations: {fakefleet/duration: 5m, fakefleet/submit-at: 1m}},\n"
      " spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}},\n";
  return LoadInput(fmt::format("{} spec: {{{}}}}}", kHead, spec), settings).scenario;
}

Lines Mistakes(std::string_view spec, const Lines& settings = {}) {
  Lines lines;
  try {
    LoadSpec(spec, settings);
  } catch (const BadInput& bad) {
    for (const InputError& error : bad.errors()) lines.push_back(Describe(error));
  }
  return lines;
}

TEST(ScenarioReader, ReadsTheRunsSettings) {
  const Scenario scenario =
      LoadSpec("seed: 7, until: 2h, warmup: 600, policy: p, controlPlane: ideal, topology: {rack: r}");
  EXPECT_EQ(scenario.seed, 7U);
  EXPECT_EQ(scenario.until, 2h);
  EXPECT_EQ(scenario.warmup, 10min);
  EXPECT_EQ(scenario.policy, "p");
  EXPECT_EQ(scenario.control_plane, ControlPlane::kIdeal);
  EXPECT_EQ(scenario.topology.rack, "r");
  EXPECT_EQ(scenario.topology.block, "fakefleet/block");
}

TEST(ScenarioReader, ReadsPools) {
  const Scenario scenario = LoadSpec(
      "pools: [{name: n, count: 3, cpu: 1.5, resources: {a.io/b: 2}, nodesPerRack: 2, nvidia: {product: Tesla T4, "
      "count: 4}},"
      " {name: none, count: 0}]");
  ASSERT_EQ(scenario.node_groups.size(), 1U);
  const NodeGroup& pool = scenario.node_groups[0];
  EXPECT_EQ(pool.name, "n");
  EXPECT_EQ(pool.count, 3U);
  EXPECT_EQ(pool.nodes_per_rack, 2U);
  EXPECT_EQ(pool.hardware->nvidia.value_or(NvidiaGpus{}).product, "Tesla-T4");
  EXPECT_EQ(pool.node.labels, (Labels{{"kubernetes.io/os", "linux"}, {"kubernetes.io/arch", "amd64"}}));
  EXPECT_EQ(pool.node.allocatable, (Resources{{"cpu", Amount{1500}},
                                              {"memory", Amount{1LL << 40}},
                                              {"pods", Amount{110}},
                                              {"ephemeral-storage", Amount{30LL << 40}},
                                              {"a.io/b", Amount{2}}}));
}

TEST(ScenarioReader, ReadsEveryArrivalAndDuration) {
  const std::vector<Workload> read =
      LoadSpec(
          "until: 1d, workloads: [{name: a, template: *pod, namespace: team, priority: 9},"
          " {name: b, template: *pod, count: 4, arrival: {every: 2m}, duration: {uniform: {min: 1, max: 2}}},"
          " {name: c, template: *pod, arrival: {poisson: 1800/h}, duration: {exponential: {mean: 1h}}},"
          " {name: d, template: *pod, arrival: {load: 0.5}, duration: {lognormal: {median: 20m, sigma: 1.5}}}]")
          .workloads;
  ASSERT_EQ(read.size(), 4U);
  EXPECT_TRUE(read[0].copies);
  EXPECT_EQ(read[0].count, 1U);
  EXPECT_EQ(read[0].start, SimTime{1min});
  EXPECT_EQ(std::get<FixedDuration>(read[0].duration).length, 5min);
  EXPECT_EQ(read[0].job->namespace_name, "team");
  EXPECT_EQ(read[0].job->roles[0].pod->priority, 9);
  EXPECT_EQ(read[1].count, 4U);
  EXPECT_EQ(std::get<EveryArrival>(read[1].arrival).gap, 2min);
  EXPECT_EQ(std::get<UniformDuration>(read[1].duration).max, 2s);
  EXPECT_EQ(read[2].count, std::nullopt);
  EXPECT_EQ(std::get<PoissonArrival>(read[2].arrival).per_second, 0.5);
  EXPECT_EQ(std::get<ExponentialDuration>(read[2].duration).mean, 1h);
  EXPECT_EQ(std::get<LoadArrival>(read[3].arrival).load, 0.5);
  EXPECT_EQ(std::get<LognormalDuration>(read[3].duration).sigma, 1.5);
}

TEST(ScenarioReader, ReadsExpectations) {
  const Scenario scenario = LoadSpec("expect: [{metric: jobs, min: 1}, {pod: a, phase: Failed}]");
  ASSERT_EQ(scenario.expectations.size(), 2U);
  EXPECT_EQ(scenario.expectations[0].place, "<stdin>:3");
  EXPECT_EQ(std::get<MetricExpectation>(scenario.expectations[0].claim).min, 1);
  EXPECT_EQ(std::get<PodExpectation>(scenario.expectations[1].claim).pod, "default/a");
  EXPECT_EQ(std::get<PodExpectation>(scenario.expectations[1].claim).phase, PodPhase::kFailed);
}

TEST(ScenarioReader, RefusesEachMistakeOnce) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"pool: []", "pool: unknown field; did you mean \"pools\"?"},
      {"until: soon", "until: must be a time"},
      {"controlPlane: fast", "controlPlane: unsupported value"},
      {"pools: [{count: 1}]", "pools[0].name: is required"},
      {"pools: [{name: a}, {name: a}]", "pools[1].name: an earlier entry"},
      {"pools: [{name: a, count: -1}]", "pools[0].count: must be a whole number"},
      {"pools: [{name: a, count: 600000}, {name: b, count: 600000}]", "pools: 1200000 nodes are past the limit"},
      {"pools: [{name: a, racksPerBlock: 2}]", "pools[0].racksPerBlock: blocks are made of racks"},
      {"pools: [{name: a, nvidia: {product: p}, resources: {nvidia.com/gpu: 1}}]",
       "pools[0].resources[nvidia.com/gpu]: "},
      {"workloads: [{name: a}]", "workloads[0].template: is required"},
      {"workloads: [{name: a, template: *pod, arrival: {load: 1}}]",
       "workloads[0].arrival: jobs would arrive for ever"},
      {"workloads: [{name: a, template: *pod, arrival: {load: 1, every: 1}}]",
       "workloads[0].arrival: must have exactly one"},
      {"workloads: [{name: a, template: *pod, arrival: {poisson: 3}}]", "workloads[0].arrival.poisson: must be a rate"},
      {"workloads: [{name: a, template: *pod, count: 1, arrival: {load: 1}, duration: 0}]",
       "workloads[0].arrival.load: needs"},
      {"workloads: [{name: a, template: *pod, duration: {uniform: {min: 2, max: 1}}}]",
       "workloads[0].duration.uniform.max: "},
      {"workloads: [{name: a, template: *pod, namespace: A}]", "workloads[0].namespace: "},
      {"until: 1h, workloads: [{name: a, template: *pod, arrival: {every: 0}}]",
       "workloads: there would be more pods than the limit"},
      {"expect: [{metric: job, min: 1}]", "expect[0].metric: unknown metric \"job\"; did you mean \"jobs\"?"},
      {"expect: [{metric: jobs}]", "expect[0]: expects nothing"},
      {"expect: [{phase: Failed}]", "expect[0]: must name a metric, a target, a job or a pod"},
  };
  for (const auto& [spec, error] : cases)
    EXPECT_THAT(Mistakes(spec), ElementsAre(StartsWith("<stdin>:3: spec." + error)));
}

TEST(Settings, EditTheDocumentBeforeItIsValidated) {
  const Scenario scenario = LoadSpec("until: 1h, pools: [{name: a, count: wrong}, {name: b}]",
                                     {"pools.a.count=5", "pools[1].nvidia={product: p}", "pools.1.labels.x.io/y=z",
                                      "until=", "seed=2", "spec.seed=3"});
  ASSERT_EQ(scenario.node_groups.size(), 2U);
  EXPECT_EQ(scenario.node_groups[0].count, 5U);
  EXPECT_TRUE(scenario.node_groups[1].hardware->nvidia);
  EXPECT_EQ(FindLabel(scenario.node_groups[1].node.labels, "x.io/y"), "z");
  EXPECT_EQ(scenario.until, std::nullopt);
  EXPECT_EQ(scenario.seed, 3U);
}

TEST(Settings, NeedNoScenario) {
  const Scenario scenario =
      LoadInput("{apiVersion: v1, kind: Namespace, metadata: {name: a}}", {"pools.a.count=2", "pools.b={count: 3}"})
          .scenario;
  ASSERT_EQ(scenario.node_groups.size(), 2U);
  EXPECT_EQ(scenario.node_groups[1].name, "b");
  EXPECT_EQ(scenario.node_groups[1].count, 3U);
}

TEST(Settings, AreBlamedForTheirOwnMistakes) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"seed", "--set: seed: this is not PATH=VALUE"},
      {"a..b=1", "--set: a..b: this is not PATH=VALUE"},
      {"seed=[", "--set: seed: not valid YAML"},
      {"sede=1", "--set: spec.sede: unknown field"},
      {"pools.train.count=many", "--set: spec.pools[0].count: must be a whole number"},
      {"pools.trian.count=1", "--set: pools.trian.count: pools has no entry \"trian\"; did you mean \"train\"?"},
  };
  for (const auto& [setting, error] : cases)
    EXPECT_THAT(Mistakes("pools: [{name: train}]", {setting}), ElementsAre(StartsWith(error)));
}

TEST(Examples, LoadStrictlyAndExpectSomething) {
  ASSERT_FALSE(Examples().empty());
  for (const Example& example : Examples()) {
    SCOPED_TRACE(example.name);
    const LoadedScenario loaded = LoadInput(example.text);
    EXPECT_EQ(loaded.scenario.name, example.name);
    EXPECT_THAT(std::string(example.text), StartsWith(fmt::format("# {}\n", example.summary)));
    EXPECT_THAT(loaded.warnings, IsEmpty());
    EXPECT_FALSE(loaded.scenario.expectations.empty());
  }
}

}  // namespace
}  // namespace fakefleet
