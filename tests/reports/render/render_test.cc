#include "reports/render/render.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "reports/render/classes.h"
#include "reports/text/yaml_writer.h"

namespace fakefleet {
namespace {

using testing::HasSubstr;

std::string YamlString(const std::string& text) {
  std::ostringstream out;
  YamlWriter yaml(out);
  yaml.String(text);
  yaml.Finish();
  return out.str().substr(0, out.str().find('\n'));
}

TEST(YamlWriter, QuotesWhatYaml11WouldMisread) {
  for (const std::string text :
       {"",           "no",   "On",   "NULL", "y",    "~",   "8",  "1.20", "1e3", "0x1f", "12:30",
        "2025-01-01", ".inf", "a: b", "a:",   "a #b", "- a", "*a", "<<",   "=",   " a"}) {
    EXPECT_EQ(YamlString(text), '"' + text + '"');
  }
  for (const std::string text : {"nvidia.com/gpu", "example.com/app:1", "64Gi", "500m", "node-0"}) {
    EXPECT_EQ(YamlString(text), text);
  }
  EXPECT_EQ(YamlString("a\"\\\n\x1b\xc2\x85\xe2\x80\xae"), R"("a\"\\\n\e\N\u202E")");
  EXPECT_EQ(YamlString("t\xff"), R"("t\uFFFD")");
}

TEST(PriorityClasses, KeepsStatedNamesAndInventsTheRest) {
  struct Case {
    std::string stated;
    PodPriority priority;
    std::string expected;
  };
  const std::vector<Case> cases = {
      {"", {}, ""},
      {"high", {.value = 9}, "high"},
      {"high", {.value = 5}, "fakefleet-priority-5"},
      {"high", {.value = 9}, "high"},
      {"", {.value = -5, .may_preempt = false}, "fakefleet-priority-minus-5-nonpreempting"},
      {"system-node-critical", {.value = 2'000'001'000}, "system-node-critical"},
  };
  NeededPriorityClasses classes;
  for (const Case& c : cases) EXPECT_EQ(classes.ClassFor(c.stated, c.priority), c.expected);
  EXPECT_EQ(classes.needed().size(), 3);
}

class RenderTest : public testing::Test {
 protected:
  RenderTest() {
    const auto pod = std::make_shared<PodTemplate>(
        PodTemplate{.labels = {{"spot", "true"}},
                    .containers = {{.requests = {{"nvidia.com/gpu", {2}}}}},
                    .priority = 7,
                    .manifest = R"({"metadata": {"uid": "1", "annotations": {"fakefleet/submit-at": "9h"}},
                        "spec": {"priority": 7, "containers": [{"name": "main", "args": [], "ports": [{"containerPort": 80}]}]}})"});
    scenario_.workloads = {{.name = "train",
                            .copies = true,
                            .job = std::make_shared<JobTemplate>(JobTemplate{.namespace_name = "ml"}),
                            .duration = FixedDuration{std::chrono::seconds{100}}}};
    snapshot_.nodes = {{.name = "n0",
                        .node = {.taints = {{.key = "gpu"}}, .allocatable = {{"nvidia.com/gpu", {8}}}},
                        .requested = {{"nvidia.com/gpu", {2}}}}};
    snapshot_.pods = {{.namespace_name = "ml",
                       .name = "train-0",
                       .pod = pod,
                       .submitted = {Duration{60'000'001}},
                       .duration = std::chrono::seconds{100}}};
  }

  std::string Written(ListFormat format) {
    std::ostringstream out;
    WriteManifests(scenario_, snapshot_, format, out);
    return out.str();
  }

  Scenario scenario_;
  Snapshot snapshot_;
};

TEST_F(RenderTest, WritesWhatAnApiServerNeedsAndNothingThatItOwns) {
  EXPECT_EQ(Written(ListFormat::kYaml), R"(apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      kubernetes.io/metadata.name: ml
    name: ml
- apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata:
    name: fakefleet-priority-7
  value: 7
- apiVersion: v1
  kind: Node
  metadata:
    name: n0
  spec:
    taints:
    - effect: NoSchedule
      key: gpu
  status:
    allocatable:
      nvidia.com/gpu: "8"
    capacity:
      nvidia.com/gpu: "8"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      fakefleet/duration: "100s"
      fakefleet/submit-at: "60.000001s"
    labels:
      spot: "true"
    name: train-0
    namespace: ml
  spec:
    containers:
    - args: []
      name: main
      ports:
      - containerPort: 80
    priorityClassName: fakefleet-priority-7
)");
}

TEST_F(RenderTest, PutsTheSchedulersMessageInACondition) {
  snapshot_.pods[0].status = PodStatus{.reason = "Unschedulable", .message = "no room"};
  EXPECT_THAT(Written(ListFormat::kJson),
              HasSubstr(R"([{"message":"no room","reason":"Unschedulable","status":"False","type":"PodScheduled"}])"));
}

TEST_F(RenderTest, WritesAnEmptyList) {
  snapshot_ = {};
  EXPECT_EQ(Written(ListFormat::kYaml), "apiVersion: v1\nkind: List\nitems: []\n");
  EXPECT_EQ(Written(ListFormat::kJson), "{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[\n]}\n");
}

TEST_F(RenderTest, TablesShowWhatIsBooked) {
  snapshot_.pods[0].status = PodStatus{.phase = PodPhase::kRunning, .node = "n0"};
  EXPECT_EQ(FormatSnapshot(snapshot_, /*simulated=*/true),
            "NODE   PODS   CPU   MEMORY   GPU   PRODUCT   TAINTS\n"
            "n0        -     -        -   2/8   <none>    gpu:NoSchedule\n"
            "\n"
            "NAMESPACE   POD       CPU   MEMORY   GPU   SUBMITTED   STATUS    NODE\n"
            "ml          train-0     -        -     2          1m   Running   n0\n");
}

}  // namespace
}  // namespace fakefleet
