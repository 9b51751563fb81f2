#include "models/results/guesses.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/scenarios/kube/manifests.h"

namespace fakefleet::manifests {
namespace {

struct GuessCase {
  std::string text;
  std::string_view words;  // Of the refusal, or of the warning that is given instead.
};

void ExpectGuesses(const std::vector<GuessCase>& cases) {
  for (const auto& [text, words] : cases) {
    SCOPED_TRACE(text);
    EXPECT_THAT([&input = text] { LoadText(input); },
                testing::ThrowsMessage<BadInput>(
                    testing::AllOf(testing::HasSubstr(words), testing::HasSubstr("--allow-guesses"))));
    EXPECT_THAT(LoadText(text, {.allow_guesses = true}).warnings.at(0),
                testing::AllOf(testing::StartsWith(kGuessMark), testing::HasSubstr(words)));
  }
}

void ExpectOnlyWarnings(const std::vector<GuessCase>& cases) {
  for (const auto& [text, words] : cases) {
    SCOPED_TRACE(text);
    EXPECT_THAT(LoadText(text).warnings, testing::Contains(testing::HasSubstr(words)));
  }
}

std::string PodWithContainer(std::string_view fields) {
  return Object("v1", "Pod",
                fmt::format("metadata: {{name: p}}, spec: {{containers: [{{name: c, image: i, {}}}]}}", fields));
}

std::string CustomObject(std::string_view kind, std::string_view spec, std::string_view metadata = "name: x") {
  return Object("example.com/v1", kind, fmt::format("metadata: {{{}}}, spec: {{{}}}", metadata, spec));
}

TEST(Guesses, SkippingPodsIsOne) {
  const std::string pods = "template: {spec: {containers: [{name: c, image: i}]}}";
  ExpectGuesses({
      {CustomObject("Server", pods), "Server"},
      {CustomObject("Server", "groups: [{inner: {" + pods + "}}]"), "Server"},
      {CustomObject("Model", "predictor: {resources: {limits: {nvidia.com/gpu: 1}}}"), "Model"},
      {CustomObject("TrainJob", "runtimeRef: {name: torch}"), "TrainJob is not modelled"},
      {CustomObject("Server", pods, "name: x, uid: u"), "add its pods"},
      {Object("apps/v1", "Deploymnet", "spec: {" + pods + "}"), "did you mean Deployment"},
      {Object("v1", "node", "metadata: {name: a}"), "did you mean Node"},
  });
  ExpectOnlyWarnings({
      {CustomObject("PodTemplate", pods), "only a template"},
      {CustomObject("ServingRuntime", pods), "only a template"},
      {CustomObject("ClusterServingRuntime", pods), "only a template"},
      {CustomObject("TrainingRuntime", pods), "only a template"},
      {CustomObject("ClusterTrainingRuntime", pods), "only a template"},
      {CustomObject("Dashboard", "containers: [left, right]"), "Dashboard"},
      {CustomObject("Node", "disks: 2"), "Node of example.com"},
      {CustomObject("Server", pods, "name: x, uid: u") + PodWith("", "name: p, uid: v"), "Server"},
      {Object("batch/v1", "CronJob", "spec: {suspend: true, jobTemplate: {spec: {" + pods + "}}}"), "skipped"},
      {PodWith("volumes: [{name: v, persistentVolumeClaim: {claimName: absent}}]"), "volumes"},
  });
}

TEST(Guesses, ANearMissOfAFieldThatBearsOnPlacementIsOne) {
  ExpectGuesses({
      {PodWithContainer("resources: {limit: {cpu: 1}}"), "\"limits\""},
      {PodWithContainer("Resources: {limits: {cpu: 1}}"), "\"resources\""},
      {PodWithContainer("limits: {cpu: 1}"), "under a container's resources"},
      {PodWithContainer("resources: {nvidia.com/gpu: 1}"), "under limits"},
      {PodWithContainer("nodeSelector: {a: b}"), "in the pod's spec"},
      {PodWithContainer("env: [{name: A, resources: {limits: {cpu: 1}}}]"), "in a container"},
      {PodWithContainer("port: [{containerPort: 1, hostPort: 1}]"), "\"ports\""},
      {PodWith("node_selector: {a: b}"), "\"nodeSelector\""},
      {PodWith("nodeSelector: null, disk: ssd"), "indent it under nodeSelector"},
      {PodWith("nodeAffinity: {a: b}"), "under the pod's affinity"},
      {PodWith("tolerations: [{operator: Exists, efect: NoSchedule}]"), "\"effect\""},
      {PodWith("", "name: p, annotation: {fakefleet/duration: 1h}"), "\"annotations\""},
      {PodWith("", "name: p, annotations: {fakefleet/durration: 1h}"), "fakefleet/duration"},
      {PodWith("", "name: p, labels: {fakefleet/duration: 1h}"), "annotations"},
      {NodeWith("taint: [{key: a, effect: NoSchedule}]"), "\"taints\""},
      {Object("scheduling.k8s.io/v1", "PriorityClass", "metadata: {name: a}, spec: {value: 1}"), "spec"},
      {Object("kubeflow.org/v2beta1", "MPIJob",
              "metadata: {name: m}, spec: {mpiReplicaSpecs: {Launcher: {template: {spec: {nodeSelecter: {a: b}, "
              "containers: [{name: c, image: i}]}}}}}"),
       "\"nodeSelector\""},
  });
  ExpectOnlyWarnings({
      {PodWithContainer("comand: [a]"), "\"command\""},
      {PodWithContainer("port: [{containerPort: 1}]"), "\"ports\""},
      {PodWith("env: [{name: A, value: b}]"), "\"env\""},
      {PodWith("colour: red"), "\"colour\""},
      {PodWith("nodeSelecter: {}"), "\"nodeSelector\""},
      {PodWith("nodeSelecter: {a: b}", "name: p, uid: u"), "\"nodeSelector\""},
      {PodWith("", "name: p, annotation: {note: a}"), "\"annotations\""},
  });
}

TEST(Guesses, JoinedObjectsAreOne) {
  ExpectGuesses({
      {"kind: Node\nmetadata: {name: a}\nkind: Node\nmetadata: {name: b}\n", "---"},
      {"kind: List\nitems:\n- kind: Node\n  metadata: {name: a}\n  kind: Node\n  metadata: {name: b}\n", "`- `"},
  });
}

TEST(Guesses, AMissingPriorityClassIsOneWherePrioritiesCouldDecide) {
  const auto node = [](int pods) {
    return Object("v1", "Node", fmt::format("metadata: {{name: a}}, status: {{capacity: {{pods: {}}}}}", pods));
  };
  const std::string high = PodWith("priorityClassName: high");
  const std::string plain = PodWith("", "name: q");
  ExpectGuesses({
      {node(1) + high + plain, "PriorityClass with name high"},
      {node(1) + high + PodWith("priorityClassName: low", "name: q"), "PriorityClass with name high"},
      {node(2) + high + PodWith("nodeSelector: {a: b}", "name: q"), "PriorityClass with name high"},
      {node(1) + PodWith("", "name: p, labels: {kueue.x-k8s.io/queue-name: a, kueue.x-k8s.io/priority-class: high}") +
           PodWith("", "name: q, labels: {kueue.x-k8s.io/queue-name: a}"),
       "WorkloadPriorityClass high"},
  });
  ExpectOnlyWarnings({
      {node(2) + high + plain, "PriorityClass"},
      {node(1) + high + PodWith("priorityClassName: high", "name: q"), "PriorityClass"},
      {node(1) + high + PodWith("priorityClassName: system-node-critical", "name: q"), "PriorityClass"},
      {node(1) + PodWith("priorityClassName: high", "name: p, uid: u") + plain, "PriorityClass"},
  });
  const std::string dumped = PodWith("priorityClassName: high, priority: 7", "name: r, uid: u");
  EXPECT_EQ(PodOf(LoadText(node(1) + high + plain + dumped)).priority, 7);
}

TEST(Queues, NamesThatDifferOnlyInCaseGetAWarning) {
  const auto pod = [](std::string_view name, std::string_view queue) {
    return PodWith("", fmt::format("name: {}, labels: {{kueue.x-k8s.io/queue-name: {}}}", name, queue));
  };
  const std::string queue =
      Object("kueue.x-k8s.io/v1beta2", "LocalQueue", "metadata: {name: nlp}, spec: {clusterQueue: c}") +
      Object("kueue.x-k8s.io/v1beta2", "ClusterQueue", "metadata: {name: c}, spec: {}");
  ExpectOnlyWarnings({
      {pod("a", "NLP") + pod("b", "nlp"), R"("NLP" and "nlp")"},
      {pod("a", "NLP") + queue, R"("NLP" and "nlp")"},
      {"name,submit,duration,gpus,queue\na,0,1,1,NLP\nb,0,1,1,nlp\n", R"("NLP" and "nlp")"},
  });
}

}  // namespace
}  // namespace fakefleet::manifests
