#include "tests/scenarios/kube/manifests.h"

namespace fakefleet::manifests {
namespace {

std::string ScenarioWithPlane(std::string_view plane) {
  return Object("fakefleet/v1", "Scenario", fmt::format("spec: {{controlPlane: {}}}", plane));
}

std::string DeploymentOf(std::string_view name, std::string_view container) {
  return Object(
      "apps/v1", "Deployment",
      fmt::format("metadata: {{name: {}}}, spec: {{selector: {{matchLabels: {{a: b}}}}, template: {{metadata: "
                  "{{labels: {{a: b}}}}, spec: {{containers: [{{name: c, {}}}]}}}}}}",
                  name, container));
}

TEST(RateLimits, ComeFromSettingsThenFilesThenDefaults) {
  struct Case {
    std::string input;
    std::vector<std::string> settings;
    Program program;
    RequestRate expected;
  };
  const std::string scheduler =
      Object("kubescheduler.config.k8s.io/v1", "KubeSchedulerConfiguration", "clientConnection: {qps: 500, burst: 0}");
  const std::string kueue =
      "apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, clientConnection: {qps: 7, burst: 8}";
  const auto config_map = [](std::string_view text) {
    return Object("v1", "ConfigMap",
                  fmt::format("metadata: {{name: c}}, data: {{controller_manager_config.yaml: '{{{}}}'}}", text));
  };
  using enum Program;
  const std::vector<Case> cases = {
      {"", {}, kScheduler, {50, 100}},
      {"", {"controlPlane.qps=70"}, kScheduler, {70, 100}},
      {ScenarioWithPlane("real"), {"controlPlane.burst=7"}, kScheduler, {50, 7}},
      {ScenarioWithPlane("{qps: 1, burst: 2}"), {"controlPlane.qps=-1"}, kScheduler, {-1, 2}},
      {scheduler, {}, kScheduler, {500, 100}},
      {scheduler, {}, kVolcanoScheduler, {2000, 2000}},
      {ScenarioWithPlane("{burst: 2}") + scheduler, {}, kScheduler, {500, 2}},
      {ScenarioWithPlane("{qps: 3}") + scheduler, {}, kScheduler, {3, 100}},
      {ScenarioWithPlane("{controllerQps: 3}"), {}, kControllerManager, {3, 30}},
      {ScenarioWithPlane("{controllerQps: 3}"), {}, kMpiOperator, {5, 10}},
      {"---\n{" + kueue + "}\n", {}, kKueue, {7, 8}},
      {config_map(kueue), {"controlPlane.kueueQps=9"}, kKueue, {9, 8}},
      {config_map("apiVersion: other/v1, clientConnection: {qps: 7}"), {}, kKueue, {300, 500}},
      {DeploymentOf("volcano-scheduler", "image: 'r:5000/volcanosh/vc-scheduler:v1', args: [--kube-api-qps=9]"),
       {},
       kVolcanoScheduler,
       {9, 2000}},
      {DeploymentOf("mpi-operator", "image: mpi-operator, command: [x, -kube-api-burst, '40']"),
       {},
       kMpiOperator,
       {5, 40}},
      {DeploymentOf("other-controller", "image: other, args: [--kube-api-qps=9]"), {}, kControllerManager, {20, 30}},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(fmt::format("{} {}", c.input, fmt::join(c.settings, " ")));
    const Scenario scenario = LoadText(c.input + NodeWith("") + PodWith(""), {.settings = c.settings}).scenario;
    EXPECT_EQ(scenario.control_plane, ControlPlane::kReal);
    EXPECT_EQ(scenario.limits[c.program], c.expected);
  }
}

TEST(RateLimits, ASettingMakesAnIdealControlPlaneRealAndSaysSo) {
  const LoadedScenario loaded =
      LoadText(ScenarioWithPlane("ideal") + NodeWith("") + PodWith(""), {.settings = {"controlPlane.qps=9"}});
  EXPECT_EQ(loaded.scenario.control_plane, ControlPlane::kReal);
  EXPECT_THAT(loaded.warnings, testing::Contains(testing::HasSubstr("makes it real")));
}

TEST(RateLimits, AFlagThatCannotBeReadIsNamed) {
  for (const std::string words : {"args: ['--kube-api-qps=$(QPS)']", "args: [--kube-api-qps, five]",
                                  "command: [sh, -c, 'exec operator --kube-api-qps=9']"}) {
    const LoadedScenario loaded =
        LoadText(DeploymentOf("mpi-operator", "image: mpi-operator, " + words) + NodeWith(""));
    EXPECT_EQ(loaded.scenario.limits[Program::kMpiOperator].per_second, 5) << words;
    EXPECT_THAT(loaded.warnings, testing::Contains(testing::HasSubstr("--kube-api-qps is not read"))) << words;
  }
}

TEST(RateLimits, BadSettingsAreRefused) {
  for (const std::string setting :
       {"qps: 0", "qps: fast", "burst: 0", "kueueBurst: 1.5", "schedulerSpeed: 0", "QPS: 9"}) {
    ExpectOneError(ScenarioWithPlane("{" + setting + "}") + NodeWith("") + PodWith(""),
                   "spec.controlPlane." + setting.substr(0, setting.find(':')));
  }
}

}  // namespace
}  // namespace fakefleet::manifests
