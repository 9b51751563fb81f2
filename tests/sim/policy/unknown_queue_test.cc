#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

TEST(UnknownQueue, IsNamedWhereverATaintIsBlamed) {
  struct Case {
    const char *name, *taints, *labels;
    int gpus;
    bool is_named;
  };
  const char* taint = "{key: reserved, effect: NoSchedule}";
  const char* queue = "kueue.x-k8s.io/queue-name: q";
  for (const Case& c : {Case{"queued", taint, queue, 1, true}, Case{"in no queue", taint, "", 1, false},
                        Case{"too large", "", queue, 9, false}}) {
    SCOPED_TRACE(c.name);
    const Outcome run = RunOf(
        ScenarioYaml(fmt::format(
            "policy: kueue, pools: [{{name: n, cpu: 8, resources: {{nvidia.com/gpu: 8}}, taints: [{}]}}]", c.taints)) +
        fmt::format("apiVersion: batch/v1\nkind: Job\nmetadata: {{name: j, labels: {{{}}}}}\nspec: {{template: {{spec: "
                    "{{restartPolicy: Never, containers: [{{name: c, image: i, resources: {{limits: {{nvidia.com/gpu: "
                    "{}}}}}}}]}}}}}}\n",
                    c.labels, c.gpus));
    const auto names_it = testing::HasSubstr("the input has no ClusterQueue");
    EXPECT_EQ(testing::Value(run.result.pending.at(0).message, names_it), c.is_named);
    EXPECT_EQ(testing::Value(run.result.warnings,
                             testing::Contains(testing::AllOf(testing::HasSubstr("would not fit"), names_it))),
              c.is_named);
  }
}

}  // namespace
}  // namespace fakefleet
