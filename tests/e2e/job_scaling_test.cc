#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using testing::HasSubstr;
using testing::Not;

// A step takes a second and exchanges nothing, so N GPUs do N samples a second.
constexpr std::string_view kOneJob = R"(apiVersion: fakefleet/v1
kind: Scenario
spec:
  controlPlane: ideal
  profiles: {flat: {stepSeconds: 1}}
  pools: [{name: h, count: 4, preset: dgx-h100, nodesPerRack: 2}]
  workloads: [{name: w, gpus: 8, profile: flat, work: {samples: 3200}}]
)";

constexpr std::string_view kTemplateFile = R"(apiVersion: v1
kind: Service
metadata: {name: train}
---
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: train}
spec:
  pytorchReplicaSpecs:
    Worker:
      replicas: 1
      template:
        spec:
          containers: [{name: pytorch, image: i, resources: {limits: {nvidia.com/gpu: 8}}}]
)";
constexpr std::string_view kReplicas = "workloads.w.template.spec.pytorchReplicaSpecs.Worker.replicas";

class JobScalingTest : public ProgramTest {
 protected:
  JobScalingTest() {
    Write("in.yaml", kOneJob);
    Write("job.yaml", kTemplateFile);
  }

  [[nodiscard]] nlohmann::json Scaled(const std::string& varied, const Words& settings = {}) const {
    Words words{"scale", "in.yaml", "--json", "--vary", varied};
    for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
    return nlohmann::json::parse(Output(words));
  }
};

TEST_F(JobScalingTest, GivesTimeThroughputAndEfficiencyAndSaysWhatDoesNotFit) {
  const nlohmann::json answer = Scaled("workloads.w.gpus=8,32,64");
  const nlohmann::json& points = answer["curves"][0]["points"];
  EXPECT_EQ(answer["scaled_workload"], "w");
  EXPECT_EQ(points[0]["metrics"]["job_time_s"], 400);
  EXPECT_EQ(points[1]["metrics"]["job_throughput"], 32);
  EXPECT_EQ(points[1]["metrics"]["scaling_efficiency"], 1);
  EXPECT_EQ(points[2]["metrics"]["scaling_efficiency"], nullptr);
  EXPECT_THAT(answer["findings"].dump(), HasSubstr("At 64 GPUs the job does not fit"));
  EXPECT_THAT(answer["findings"].dump(), Not(HasSubstr("wait")));
}

TEST_F(JobScalingTest, NamesWhatCostsTheEfficiency) {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"network.transport=tcp"}, "% to TCP"},
      {{"network.oversubscription=50"}, "% to crossing racks"},
      {{"profiles.flat.networkGBps=5"}, "% to leaving the node"},
  };
  for (auto [settings, cause] : cases) {
    settings.emplace_back("profiles.flat.gradientBytes=5e9");
    EXPECT_THAT(Scaled("workloads.w.gpus=8,32", settings)["findings"].dump(), HasSubstr(cause));
  }
}

TEST_F(JobScalingTest, OtherQuestionsAreAboutWaits) {
  EXPECT_EQ(Scaled("pools.h.count=2,4")["scaled_workload"], nullptr);
  EXPECT_EQ(Scaled("workloads.w.count=1,8")["scaled_workload"], nullptr);
  EXPECT_EQ(Scaled("workloads.w.gpus=8,16",
                   {"workloads.w.work=", "workloads.w.duration=1h", "workloads.w.count=9"})["scaled_workload"],
            nullptr);
}

TEST_F(JobScalingTest, VariesATemplateFileAndRunsAgainOnceItChanges) {
  const Words settings{"workloads.w.gpus=", "workloads.w.template=job.yaml"};
  const auto time_on_four = [&] {
    return Scaled(std::string(kReplicas) + "=1,4", settings)["curves"][0]["points"][1]["metrics"]["job_time_s"];
  };
  EXPECT_EQ(time_on_four(), 100);
  std::string halved(kTemplateFile);
  Write("job.yaml", halved.replace(halved.find("gpu: 8"), 6, "gpu: 4"));
  EXPECT_EQ(time_on_four(), 200);
}

TEST_F(JobScalingTest, AMistakeIsNamedWhereItWasMade) {
  const auto errors = [&](const std::string& value) {
    return Call({"validate", "in.yaml", "--set", "workloads.w.gpus=", "--set", "workloads.w.template=job.yaml", "--set",
                 std::string(kReplicas) + "=" + value})
        .err;
  };
  EXPECT_THAT(errors("many"), HasSubstr("--set: spec.pytorchReplicaSpecs.Worker.replicas: "));
  std::string wrong(kTemplateFile);
  Write("job.yaml", wrong.replace(wrong.find("gpu: 8"), 6, "gpu: x"));
  EXPECT_THAT(errors("2"), HasSubstr("job.yaml:14: spec.pytorchReplicaSpecs.Worker.template"));
}

}  // namespace
}  // namespace fakefleet
