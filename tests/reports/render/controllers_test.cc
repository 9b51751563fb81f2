#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "reports/render/render.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;

std::shared_ptr<const PodTemplate> Pod(std::string_view spec) {
  return std::make_shared<PodTemplate>(
      PodTemplate{.labels = {{"training.kubeflow.org/job-name", "train"}},
                  .restart_policy = RestartPolicy::kNever,
                  .manifest = R"({"metadata": {}, "spec": )" + std::string(spec) + "}"});
}

Json Items(const Scenario& scenario, const Snapshot& snapshot) {
  std::ostringstream out;
  WriteManifests(scenario, snapshot, ListFormat::kJson, out);
  return Json::parse(out.str()).at("items");
}

TEST(RenderedControllers, ACopyOfAnMpiJobHasItsOwnHostfileGroupAndLabels) {
  const auto job = std::make_shared<JobTemplate>(JobTemplate{
      .roles = {{.pod = Pod(R"({"restartPolicy": "ExitCode"})"), .replicas = 2, .suffix = "-worker", .indexed = true},
                {.pod = Pod("{}"), .suffix = "-launcher", .is_launcher = true}},
      .has_controller = true,
      .hostfile = MpiHostfile{.launcher_is_host = true, .line_end = ".{job}:4"}});
  const Json items = Items({.workloads = {{.name = "train", .copies = true, .job = job}}},
                           {.pods = {{.namespace_name = "default",
                                      .name = "train-7-worker-1",
                                      .pod = job->roles[0].pod,
                                      .job = "train-7",
                                      .replica = 1}},
                            .jobs = {{.name = "train-7", .job = job}}});
  ASSERT_EQ(items.size(), 3U);
  EXPECT_EQ(items[0].at("metadata").at("name"), "train-7-config");
  EXPECT_EQ(items[0].at("data").at("hostfile"),
            "train-7-launcher.train-7:4\ntrain-7-worker-0.train-7:4\ntrain-7-worker-1.train-7:4\n");
  EXPECT_EQ(items[1].at("spec").at("minMember"), 3);
  EXPECT_EQ(items[2].at("spec").at("restartPolicy"), "Never");
  EXPECT_EQ(items[2].at("metadata").at("labels"), Json::parse(R"({"training.kubeflow.org/job-name": "train-7",
      "training.kubeflow.org/replica-index": "2", "scheduling.x-k8s.io/pod-group": "train-7"})"));
}

TEST(RenderedControllers, ACopysSelectorsAskForItsOwnName) {
  const auto rules = [](std::string_view name) {
    const Json selector = {{"matchLabels", {{"app", name}, {"team", "train"}}},
                           {"matchExpressions", Json::array({{{"key", "app"}, {"values", Json::array({name})}}})}};
    return Json::array({{{"labelSelector", selector}}});
  };
  const auto pod = std::make_shared<PodTemplate>(
      PodTemplate{.labels = {{"app", "train"}},
                  .siblings = LabelSelector{{{.key = "app", .values = {"train"}}}},
                  .manifest = Json{{"spec", {{"topologySpreadConstraints", rules("train")}}}}.dump()});
  const auto job = std::make_shared<JobTemplate>(JobTemplate{.roles = {{
                                                                 .pod = pod,
                                                             }},
                                                             .has_controller = true,
                                                             .groups = Groups{.at_once = 2}});
  const Json items =
      Items({.workloads = {{.name = "train", .copies = true, .job = job}}},
            {.pods = {{.namespace_name = "default", .name = "train-7-0", .pod = pod, .job = "train-7"}}});
  EXPECT_EQ(items.at(0).at("metadata").at("labels").at("app"), "train-7");
  EXPECT_EQ(items.at(0).at("spec").at("topologySpreadConstraints"), rules("train-7"));
}

TEST(RenderedControllers, ADaemonIsPinnedToItsNode) {
  const Json items =
      Items({}, {.pods = {{.namespace_name = "default", .name = "d-0", .pod = Pod("{}"), .only_node = "n3"}}});
  EXPECT_EQ(items.at(0).at("spec").at("affinity").at("nodeAffinity"),
            Json::parse(R"({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms":
                [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n3"]}]}]}})"));
}

}  // namespace
}  // namespace fakefleet
