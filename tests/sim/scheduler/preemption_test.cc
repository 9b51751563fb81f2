#include <gtest/gtest.h>

#include "tests/sim/scheduler/manifests.h"

namespace fakefleet::manifests {
namespace {

std::string Holds(const std::string& name, const std::string& node, int cpus, int priority, int minute = 0) {
  return Running(name, node,
                 {.requests = "cpu: " + std::to_string(cpus), .priority = priority, .started_minute = minute});
}

std::string Wants(int cpus, const std::string& spec = "") {
  return Incoming({.requests = "cpu: " + std::to_string(cpus), .spec = spec, .priority = 10});
}

TEST(Preemption, ChoosesNodeAndVictims) {
  struct Case {
    std::string rule, yaml, outcome;
  };
  const std::string two = Node("a") + Node("b");
  const std::vector<Case> cases{
      {"the higher priority is spared", Node("a") + Holds("x", "a", 5, 1) + Holds("y", "a", 5, 2) + Wants(5),
       "a: default/x"},
      {"the earlier start is spared", Node("a") + Holds("x", "a", 5, 1, 2) + Holds("y", "a", 5, 1, 1) + Wants(5),
       "a: default/x"},
      {"a small pod returns after a victim", Node("a") + Holds("x", "a", 8, 2) + Holds("y", "a", 2, 1) + Wants(5),
       "a: default/x"},
      {"lowest top priority", two + Holds("x", "a", 10, 3) + Holds("y", "b", 5, 2) + Holds("z", "b", 5, 2) + Wants(10),
       "b: default/y default/z"},
      {"fewer victims have a lower sum",
       two + Holds("x", "a", 10, 2) + Holds("y", "b", 5, 2) + Holds("z", "b", 5, -5) + Wants(10), "a: default/x"},
      {"lowest sum",
       two + Holds("w", "a", 5, 3) + Holds("x", "a", 5, 2) + Holds("y", "b", 5, 3) + Holds("z", "b", 5, 1) + Wants(10),
       "b: default/y default/z"},
      {"latest start",
       two + Holds("w", "a", 5, 1, 1) + Holds("x", "a", 5, 1, 9) + Holds("y", "b", 5, 1, 2) + Holds("z", "b", 5, 1, 3) +
           Wants(10),
       "b: default/y default/z"},
      {"anti-affinity",
       Node("a", {.labels = "zone: p"}) + Running("x", "a", {.labels = "app: x"}) + Running("y", "a") +
           Wants(1, RequiredPods("podAntiAffinity", NearX())),
       "a: default/x"},
      {"equal priority", Node("a") + Holds("x", "a", 10, 10) + Wants(5), ":"},
      {"Never", Node("a") + Holds("x", "a", 10, 1) + Wants(5, "preemptionPolicy: Never"), ":"},
      {"disabled",
       Profiles("{plugins: {postFilter: {disabled: [{name: DefaultPreemption}]}}}") + Node("a") +
           Holds("x", "a", 10, 1) + Wants(5),
       ":"},
  };
  for (const Case& row : cases) {
    const Attempt attempt = Decide(row.yaml);
    std::string outcome = attempt.nominated + ":";
    for (const std::string& victim : attempt.victims) outcome += " " + victim;
    EXPECT_EQ(outcome, row.outcome) << row.rule;
    EXPECT_EQ(attempt.chosen, "") << row.rule;
  }
}

TEST(UnschedulableMessage, IsTheSchedulersWordForWord) {
  const std::string one = "0/1 nodes are available: ";
  const std::string then = " no new claims to deallocate, preemption: ";
  const std::string no_cpu = one + "1 Insufficient cpu.";
  const std::string hopeless = " Preemption is not helpful for scheduling.";
  std::string twelve;
  for (int i = 0; i < 12; ++i) twelve += Node("n" + std::to_string(i), {.spec = i < 10 ? "unschedulable: true" : ""});
  const std::vector<std::pair<std::string, std::string>> cases{
      {Node("a") + Holds("x", "a", 10, 1) + Wants(5), no_cpu},
      {Node("a") + Holds("x", "a", 10, 1) + Wants(5, "preemptionPolicy: Never"),
       no_cpu + then + "not eligible due to preemptionPolicy=Never."},
      {Node("a") + Holds("x", "a", 10, 10) + Wants(5),
       no_cpu + then + one + "1 No preemption victims found for incoming pod."},
      {Node("a") + Holds("x", "a", 8, 10) + Holds("y", "a", 2, 1) + Wants(5), no_cpu + then + no_cpu},
      {Node("a") + Holds("x", "a", 10, 1) + Wants(11), no_cpu + then + one + "1" + hopeless},
      {twelve + Incoming({.requests = "cpu: 11, memory: 11Gi"}),
       "0/12 nodes are available: 10 node(s) were unschedulable, 2 Insufficient cpu, 2 Insufficient memory." + then +
           "0/12 nodes are available: 12" + hopeless},
      {Node("a") + Wants(1, RequiredNodes("{matchFields: [{key: metadata.name, operator: In, values: [a]}, {key: "
                                          "metadata.name, operator: In, values: [b]}]}")),
       one + "pod affinity terms conflict. not found"},
  };
  for (const auto& [yaml, message] : cases) EXPECT_EQ(Decide(yaml).message, message);
}

}  // namespace
}  // namespace fakefleet::manifests
