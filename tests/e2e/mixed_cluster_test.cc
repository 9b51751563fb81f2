#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class MixedCluster : public ProgramTest {
 protected:
  // Eight NVIDIA cards and eight of Intel's.
  void WriteFleet(const std::string& more, const std::string& intel = "") const {
    Write("in.yaml",
          "{apiVersion: fakefleet/v1, kind: Scenario, spec: {controlPlane: ideal, pools: [{name: nv, count: 1, preset: "
          "dgx-h100}, "
          "{name: intel, count: 2, intel: {fakedev: {DevCount: 4}, " +
              intel + "}}], " + more + "}}");
  }
};

TEST_F(MixedCluster, KeepsEachResourceThroughMergeAndReports) {
  WriteFleet("workloads: [{name: w, gpus: 6, count: 2, duration: 1h}]");
  EXPECT_THAT(Output({"run", "in.yaml", "--db", "a.db"}),
              HasSubstr("gpu.intel.com/i915  8 GPUs, 0% in use; 100% no demand"));
  const auto json =
      nlohmann::json::parse(Output({"run", "in.yaml", "--db", "b.db", "--json", "--set", "pools.intel.count=0"}));
  EXPECT_EQ(json["resources"]["nvidia.com/gpu"]["gpu_hours_useful"], 12);
  ASSERT_EQ(Call({"merge", "a.db", "b.db", "-o", "fakefleet.db"}).status, 0);
  EXPECT_THAT(Rows("select run_id, resource, account, hours from gpu_hours where hours > 2 order by 1, 2"),
              ElementsAre("1|gpu.intel.com/i915|no_demand|16.0", "1|nvidia.com/gpu|useful|12.0",
                          "2|nvidia.com/gpu|useful|12.0"));
  EXPECT_THAT(Rows("select count(*) from gpu_hours group by run_id"), ElementsAre("18", "9"));
  for (int again = 0; again < 2; ++again) ASSERT_EQ(Call({"report", "fakefleet.db", "--all", "-o", "r.csv"}).status, 0);
  EXPECT_THAT(Read("r.csv"), HasSubstr(",gpu_hours_no_demand{gpu.intel.com/i915},"));
  ASSERT_EQ(Call({"report", "fakefleet.db", "--run", "1", "-o", "r.md"}).status, 0);
  EXPECT_THAT(Read("r.md"),
              AllOf(HasSubstr("By GPU resource"), HasSubstr("75% of the GPU time of nvidia.com/gpu was useful")));
}

TEST_F(MixedCluster, NamesTheOverloadedResource) {
  WriteFleet("until: 1d, workloads: [{name: w, gpus: 1, arrival: {load: 1.5}, duration: 1h}]");
  EXPECT_THAT(Output({"run", "in.yaml", "--no-db"}), HasSubstr("of the GPU time of nvidia.com/gpu"));
  const auto json = nlohmann::json::parse(
      Output({"compare", "in.yaml", "--policy", "fifo,srtf", "--seeds", "2", "--by", "resource", "--no-db", "--json"}));
  EXPECT_THAT(json["findings"].dump(), HasSubstr("overloaded in nvidia.com/gpu"));
  EXPECT_EQ(json["resources"][0]["arms"][1]["means"]["gpu_hours_no_demand"]["mean"], 8 * 24);
  EXPECT_EQ(json["groups"][0]["name"], "nvidia.com/gpu");
}

TEST_F(MixedCluster, IsDiagnosedByResource) {
  WriteFleet("workloads: [{name: w, gpus: 6, count: 3, duration: 1h}]");
  const auto json = nlohmann::json::parse(Output({"diagnose", "in.yaml", "--at", "1m", "--json"}));
  EXPECT_EQ(json["gpus"]["fragmented"], 2);
  EXPECT_EQ(json["resources"]["gpu.intel.com/i915"]["no_demand"], 8);
  EXPECT_EQ(json["gpu_parts"]["fragmented"][0]["nodes"], nlohmann::json::array({"nv-0"}));
}

TEST_F(MixedCluster, RunsATraceOnIntelCards) {
  Write("t.csv", "submit,duration,gpus\n0,1h,0.5\n0,1h,0.5\n0,1h,1\n");
  for (const std::string sharing : {"", "sharedDevNum: 4, resourceManager: true"}) {
    WriteFleet("workloads: [{trace: t.csv, resource: gpu.intel.com/i915}]", sharing);
    const auto json = nlohmann::json::parse(Output({"run", "in.yaml", "--no-db", "--json", "--verify"}));
    EXPECT_EQ(json["resources"]["gpu.intel.com/i915"]["gpu_hours_useful"], sharing.empty() ? 2 : 0.75);
  }
  WriteFleet("workloads: [{trace: t.csv, resource: gpu.intel.com/i915, saturate: 1}]");
  const auto json = nlohmann::json::parse(Output({"run", "in.yaml", "--no-db", "--json"}));
  EXPECT_NEAR(json["metrics"]["offered_load"].get<double>(), 0.95, 0.06);
}

}  // namespace
}  // namespace fakefleet
