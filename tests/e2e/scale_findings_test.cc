#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::HasSubstr;

class ScaleFindings : public ProgramTest {
 protected:
  // On a pool of 8 nodes with 8 GPUs each.
  [[nodiscard]] nlohmann::json Scale(const std::string& spec, Words words) const {
    words.insert(words.begin(), {"scale", "-", "--no-db", "--json"});
    return nlohmann::json::parse(Output(words, fmt::format("{{apiVersion: fakefleet/v1, kind: Scenario, spec: {{pools: "
                                                           "[{{name: a, count: 8, preset: dgx-h100}}], {}}}}}",
                                                           spec)));
  }
};

TEST_F(ScaleFindings, SayWhatTheNumbersShow) {
  struct Row {
    std::string spec;
    Words flags;
    std::string says;
  };
  const std::string too_large = "workloads: [{name: w, gpus: 128, duration: 1h}]";
  const std::string stream = "until: 12h, workloads: [{name: w, gpus: 8, arrival: {every: 10m}, duration: 1h}]";
  const std::vector<Row> rows{
      {too_large, {"--vary=pools.a.count=2,4"}, "no job starts at any size"},
      {too_large, {"--vary=pools.a.count=2,4"}, "asked for 128, and the cluster has 32"},
      // The stream needs 6 nodes.
      {stream, {"--vary=pools.a.count=2,3,4"}, "faster than it is done at every size"},
      // On 8 nodes it keeps up with a job every 7m30s.
      {stream, {"--vary=workloads.w.arrival.every=2m,32m", "--refine"}, "arrival.every=7m"},
      // Pods of 5 GPUs leave 3 free on each node, until there is no node at all.
      {"workloads: [{name: w, gpus: 5, count: 6, duration: 1h}], until: 7h",
       {"--vary=pools.a.count=0,3,6"},
       "The limit at 0 is GPUs"},
      {"controlPlane: {controllerQps: 1, controllerBurst: 1, qps: 2, burst: 1}, workloads: [{name: w, template: "
       "{apiVersion: batch/v1, kind: Job, spec: {parallelism: 60, template: {spec: {restartPolicy: Never, containers: "
       "[{name: c, image: i}]}}}}}]",
       {"--factor=1"},
       "The next to raise is controlPlane.qps"},
  };
  for (const Row& row : rows) {
    EXPECT_THAT(Scale(row.spec, row.flags)["findings"].get<Words>(), Contains(HasSubstr(row.says)));
  }
}

TEST_F(ScaleFindings, ComeWithEachSizesGpuHoursAsShares) {
  static_cast<void>(
      Scale("workloads: [{name: w, gpus: 8, count: 2, duration: 1h}]", {"--factor=1,10", "--report=r.md"}));
  EXPECT_THAT(Read("r.md"), testing::ContainsRegex(R"(\| useful +\| +25% \| +25% \|)"));
}

TEST_F(ScaleFindings, ARateWithoutALimitIsTheHighest) {
  const nlohmann::json curve =
      Scale("controlPlane: {burst: 1}, workloads: [{name: w, gpus: 1, count: 64, duration: 1h}]",
            {"--vary=controlPlane.qps=-1,1,10", "--refine"})["curves"][0];
  ASSERT_EQ(curve["points"].size(), 3);
  EXPECT_EQ(curve["points"][2]["size"], -1);
  EXPECT_EQ(curve["knee"], -1);
  EXPECT_EQ(curve["past_knee"], 10);
  EXPECT_TRUE(curve["relaxed"].is_null());  // The curve itself shows what a higher rate does.
}

}  // namespace
}  // namespace fakefleet
