#include "tests/sim/scheduler/index/random_scenario.h"

#include <initializer_list>

#include "models/core/random.h"

namespace fakefleet {
namespace {

using std::chrono::seconds;

constexpr std::int64_t kGi = std::int64_t{1} << 30;

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed, "scenario") {
    scenario_.seed = seed;
    scenario_.until = seconds{200};
    scenario_.control_plane = OneIn(4) ? ControlPlane::kIdeal : ControlPlane::kReal;
    scenario_.scheduler.profiles = {Profile("default-scheduler"), Profile("second")};
    scenario_.limits[Program::kScheduler].per_second = Any({-1, 50});
  }

  Scenario Varied() {
    AddNodes(Any({2, 12, 90, 160}));
    for (int kinds = Between(2, 8); kinds > 0; --kinds) {
      PodTemplate pod = PlainPod();
      AddNodeRules(pod);
      if (OneIn(2)) AddNeighbourRules(pod);
      pod.priority = Any({0, 0, 5, 9});
      pod.may_preempt = !OneIn(5);
      pod.grace_period = seconds{Any({0, 5})};
      AddWorkload(pod, Between(1, 90), Between(0, 60),
                  Any<Arrival>({AllAtOnce{}, PoissonArrival{3}, EveryArrival{seconds{1}}}));
    }
    return scenario_;
  }

  Scenario Busy() {
    scenario_.control_plane = ControlPlane::kReal;
    scenario_.limits[Program::kScheduler].per_second = -1;
    AddNodes(170);
    for (int kind = 0; kind < 3; ++kind) {
      PodTemplate pod = PlainPod();
      if (OneIn(3)) AddNodeRules(pod);
      for (int burst = 0; burst < 2; ++burst) AddWorkload(pod, 350, (burst * 3 + kind) * 20, AllAtOnce{});
    }
    return scenario_;
  }

  Scenario Neighbourly() {
    AddNodes(Any({30, 64, 110}));
    for (int kinds = Between(2, 4); kinds > 0; --kinds) {
      PodTemplate pod = PlainPod();
      if (OneIn(3)) AddNodeRules(pod);
      while (pod.spread.empty() && !pod.siblings && pod.affinity.preferred.empty()) AddNeighbourRules(pod);
      pod.priority = Any({0, 0, 5});
      AddWorkload(pod, Between(60, 150), Between(0, 30), Any<Arrival>({AllAtOnce{}, PoissonArrival{3}}));
    }
    for (int events = Between(0, 3); events > 0; --events) {
      NodeEvent event{.at = {seconds{60 - 15 * events}}, .target = NodeName(), .action = FailEvent{seconds{5}}};
      if (OneIn(2))
        event.action = LabelEvent{{{std::string(kZoneLabel), OneIn(3) ? std::nullopt : std::optional{Zone()}}}};
      scenario_.events.push_back(event);
    }
    return scenario_;
  }

 private:
  int Between(int low, int high) {
    return low + static_cast<int>(random_.Below(static_cast<std::uint64_t>(high - low) + 1));
  }
  bool OneIn(int times) { return Between(1, times) == 1; }
  template <typename T>
  T Any(std::initializer_list<T> choices) {
    return choices.begin()[random_.Below(choices.size())];
  }

  std::string Zone() { return Any({"p", "q", "r"}); }
  std::string App() { return Any({"x", "y"}); }
  LabelSelector SomeApp() { return {{{.key = "app", .values = {App()}}}}; }
  std::string TopologyKey() {
    return std::string(Any<std::string_view>({kHostnameLabel, kZoneLabel, "fakefleet/rack"}));
  }
  std::string NodeName() {
    const NodeGroup& group = scenario_.node_groups[random_.Below(scenario_.node_groups.size())];
    return group.is_pool ? group.name + "-" + std::to_string(random_.Below(group.count)) : group.name;
  }

  SchedulerProfile Profile(const std::string& name) {
    SchedulerProfile profile{.name = name, .percentage_of_nodes_to_score = Any({0, 0, 10, 70, 100})};
    profile.strategy = Any({ScoringStrategy::kLeastAllocated, ScoringStrategy::kMostAllocated,
                            ScoringStrategy::kRequestedToCapacityRatio});
    profile.shape = {{Between(0, 20), Between(0, 10)}, {50, Between(0, 10)}, {Between(70, 100), Between(0, 10)}};
    if (OneIn(2))
      profile.scored_resources = {{"cpu", Between(1, 3)}, {"memory", 1}, {"nvidia.com/gpu", Between(1, 100)}};
    if (OneIn(4)) profile.balanced_resources.emplace_back(kNvidiaGpu);
    if (OneIn(8)) profile.ignored_resources.emplace_back(kNvidiaGpu);
    if (OneIn(8)) profile.filters.values[random_.Below(kPluginCount)] = false;
    for (std::int64_t& weight : profile.weights.values) weight *= Any({0, 1, 1, 1, 1, 7});
    return profile;
  }

  NodeTemplate Node(bool plain) {
    NodeTemplate node;
    node.allocatable = {{"cpu", {Any({4000, 7910, 64000})}}, {"pods", {Any({3, 110, 110})}}};
    if (!OneIn(10)) node.allocatable["memory"] = {Any<std::int64_t>({16 * kGi, 31 * kGi + 12345, 2048 * kGi - 1})};
    if (!OneIn(3)) node.allocatable["nvidia.com/gpu"] = {Any({1, 8})};
    node.capacity = node.allocatable;
    if (!OneIn(6)) node.labels.emplace(kZoneLabel, Zone());
    if (plain) return node;
    if (OneIn(3)) node.taints = {{"k", "v", Any({TaintEffect::kNoSchedule, TaintEffect::kPreferNoSchedule})}};
    if (OneIn(3)) node.image_bytes["app:latest"] = kGi;
    node.unschedulable = OneIn(12);
    return node;
  }

  void AddNodes(int largest_pool) {
    const bool plain = OneIn(3);
    const int pools = Between(1, 3);
    const int groups = pools + Between(0, 4);
    for (int i = 0; i < groups; ++i) {
      NodeGroup group{.name = "g" + std::to_string(i), .is_pool = i < pools, .node = Node(plain)};
      if (group.is_pool) {
        group.count = static_cast<std::uint32_t>(Between(largest_pool * 2 / 3, largest_pool));
        group.nodes_per_rack = Any({0U, 4U});
      } else if (!OneIn(5)) {
        group.node.labels.emplace(kHostnameLabel, group.name);
      }
      scenario_.node_groups.push_back(group);
    }
  }

  PodTemplate PlainPod() {
    Container container{.name = "c", .image = Any({"app", "other"})};
    if (!OneIn(6)) container.requests["cpu"] = {Any({0, 250, 1333, 3900})};
    if (!OneIn(4)) container.requests["memory"] = {Any<std::int64_t>({kGi, 999'999'937, 15 * kGi})};
    if (OneIn(2)) container.requests["nvidia.com/gpu"] = {Any({1, 1, 4, 8})};
    return {
        .labels = {{"app", App()}}, .containers = {container}, .scheduler_name = Any({"default-scheduler", "second"})};
  }

  void AddNodeRules(PodTemplate& pod) {
    const auto in_zone = [&] {
      return NodeSelectorTerm{.expressions = {{.key = std::string(kZoneLabel), .values = {Zone()}}}};
    };
    const auto named = [&] { return NodeSelectorTerm{.fields = {{.key = "metadata.name", .values = {NodeName()}}}}; };
    const auto host = [&](SelectorOperator op) {
      return NodeSelectorTerm{.expressions = {{std::string(kHostnameLabel), op, {NodeName(), NodeName()}}}};
    };
    switch (Between(0, 11)) {
      case 0:
        pod.node_selector.emplace(kZoneLabel, Zone());
        break;
      case 1:
        pod.node_selector.emplace(kHostnameLabel, NodeName());
        break;
      case 2:
        pod.node_affinity.required = {named(), named(), named()};
        break;
      case 3:
        pod.node_affinity.required = {named(), in_zone()};
        break;
      case 4:
        pod.node_affinity.required = {host(Any({SelectorOperator::kIn, SelectorOperator::kNotIn}))};
        break;
      default:
        break;
    }
    if (OneIn(4))
      pod.node_affinity.preferred = {{Between(1, 100), in_zone()},
                                     {7, OneIn(2) ? in_zone() : host(SelectorOperator::kIn)}};
    if (OneIn(2)) pod.tolerations = {{.any_value = true}};
    if (OneIn(6)) pod.containers.front().host_ports = {{.port = Any({80, 81})}};
  }

  void AddNeighbourRules(PodTemplate& pod) {
    while (OneIn(3)) {
      pod.spread.push_back({.max_skew = Between(1, 3),
                            .topology_key = TopologyKey(),
                            .required = OneIn(2),
                            .selector = SomeApp(),
                            .honor_node_affinity = OneIn(2),
                            .honor_taints = OneIn(2)});
    }
    if (OneIn(5)) pod.siblings = SomeApp();
    for (PodAffinity* affinity : {&pod.affinity, &pod.anti_affinity}) {
      if (OneIn(5)) affinity->required = {{.selector = SomeApp(), .topology_key = TopologyKey()}};
      if (OneIn(4))
        affinity->preferred = {{.selector = SomeApp(), .topology_key = TopologyKey(), .weight = Between(1, 100)}};
    }
  }

  void AddWorkload(const PodTemplate& pod, int count, int start_s, Arrival arrival) {
    scenario_.workloads.push_back(
        {.name = "w" + std::to_string(scenario_.workloads.size()),
         .copies = true,
         .job = std::make_shared<JobTemplate>(JobTemplate{.roles = {{.pod = std::make_shared<PodTemplate>(pod)}}}),
         .count = count,
         .start = {seconds{start_s}},
         .arrival = arrival,
         .duration =
             Any<DurationModel>({FixedDuration{}, FixedDuration{seconds{10}}, ExponentialDuration{seconds{30}}})});
  }

  RandomStream random_;
  Scenario scenario_;
};

}  // namespace

Scenario VariedScenario(std::uint64_t seed) { return Generator(seed).Varied(); }
Scenario BusyScenario(std::uint64_t seed) { return Generator(seed).Busy(); }
Scenario NeighbourlyScenario(std::uint64_t seed) { return Generator(seed).Neighbourly(); }

}  // namespace fakefleet
