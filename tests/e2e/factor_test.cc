#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Two nodes of 8 GPUs.
std::string TwoNodes(const std::string& more, const std::string& pool = "") {
  return fmt::format(
      "{{apiVersion: fakefleet/v1, kind: Scenario, spec: {{controlPlane: ideal, "
      "pools: [{{name: gpu, count: 2, preset: dgx-h100, {}}}], {}}}}}\n---\n",
      pool, more);
}

std::string Object(const std::string& version, const std::string& kind, const std::string& name,
                   const std::string& rest) {
  return fmt::format("{{apiVersion: {}, kind: {}, metadata: {{name: {}}}, {}}}\n---\n", version, kind, name, rest);
}

std::string GpuPodSpec(int gpus, const std::string& more = "") {
  return fmt::format("spec: {{containers: [{{name: c, image: i, resources: {{limits: {{nvidia.com/gpu: {}}}}}}}], {}}}",
                     gpus, more);
}

std::string NodeObject(const std::string& name, const std::string& rack = "r") {
  return Object("v1", "Node",
                fmt::format("{0}, labels: {{kubernetes.io/hostname: {0}, fakefleet/rack: {1}}}", name, rack),
                "status: {allocatable: {cpu: 64, memory: 1Ti, pods: 110, nvidia.com/gpu: 8}}");
}

std::string Service(const std::string& kind, const std::string& replicas) {
  return Object(
      "apps/v1", kind, "web",
      fmt::format("spec: {{{} selector: {{matchLabels: {{a: b}}}}, template: {{metadata: {{labels: {{a: b}}}}, {}}}}}",
                  replicas, GpuPodSpec(1)));
}

class Factor : public ProgramTest {
 protected:
  [[nodiscard]] nlohmann::json MetricsAt(const std::string& input, double factor) const {
    const Words words{"run", "-", "--json", "--verify", "--set", fmt::format("factor={}", factor)};
    return nlohmann::json::parse(Output(words, input))["metrics"];
  }
};

TEST_F(Factor, MultipliesEveryWayToStateSomething) {
  struct Row {
    std::string name, input;
    double factor;
    std::map<std::string, double> metrics;
  };
  const std::string batch = "workloads: [{name: w, gpus: 1, count: 16, queue: q}]";
  const std::string kueue = "kueue.x-k8s.io/v1beta1";
  const std::vector<Row> rows{
      {"a count", TwoNodes(batch), 2.5, {{"nodes", 5}, {"pods_running", 40}}},
      {"a half", TwoNodes(batch), 0.5, {{"nodes", 1}, {"pods_running", 8}}},
      {"a rate",
       TwoNodes("until: 599s, workloads: [{name: w, gpus: 1, arrival: {every: 1m}, duration: 1m}]"),
       3,
       {{"jobs", 30}}},
      {"a trace", TwoNodes("workloads: [{name: t, trace: t.csv}]"), 3, {{"jobs", 12}, {"makespan_s", 1860}}},
      {"a thinned trace",
       TwoNodes("workloads: [{name: t, trace: t.csv}]"),
       0.5,
       {{"jobs", 2}, {"gpu_hours_useful", 0.15}}},
      {"queues", TwoNodes(batch + ", policy: kueue, queues: [{name: q, quota: 4}]"), 3, {{"pods_running", 12}}},
      {"a ClusterQueue",
       TwoNodes(batch) + Object(kueue, "ResourceFlavor", "f", "spec: {}") +
           Object(kueue, "LocalQueue", "q", "spec: {clusterQueue: c}") +
           Object(kueue, "ClusterQueue", "c",
                  "spec: {namespaceSelector: {}, resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: "
                  "[{name: f, "
                  "resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}]}]}"),
       3,
       {{"pods_running", 12}}},
      {"Volcano's Queue",
       TwoNodes(batch + ", policy: volcano") +
           Object("scheduling.volcano.sh/v1beta1", "Queue", "q", "spec: {capability: {nvidia.com/gpu: 4}}"),
       3,
       {{"pods_running", 12}}},
      {"a ResourceQuota",
       TwoNodes("") + Service("Deployment", "replicas: 16,") +
           Object("v1", "ResourceQuota", "q", "spec: {hard: {requests.nvidia.com/gpu: 4}}"),
       3,
       {{"pods_running", 12}}},
      {"replicas", TwoNodes("") + Service("Deployment", "replicas: 10,"), 1.5, {{"jobs", 1}, {"pods_running", 15}}},
      {"a DaemonSet", TwoNodes("") + Service("DaemonSet", ""), 3, {{"pods_running", 6}}},
      {"a plain Pod", TwoNodes("") + Object("v1", "Pod", "p", GpuPodSpec(8)), 3, {{"pods_running", 3}}},
      {"Node objects",
       NodeObject("a") + NodeObject("b") + Service("Deployment", "replicas: 16,"),
       1.5,
       {{"nodes", 3}, {"pods_running", 24}}},
      {"a pod on its node",
       NodeObject("a") + Object("v1", "Pod", "p", GpuPodSpec(8, "nodeName: a")),
       3,
       {{"pods_running", 3}}},
      {"a pod that selects its node",
       TwoNodes("") + Object("v1", "Pod", "p", GpuPodSpec(8, "nodeSelector: {kubernetes.io/hostname: gpu-1}")),
       3,
       {{"pods_running", 3}}},
      {"a cordoned node",
       TwoNodes(batch + ", events: [{at: 0, node: gpu-1, cordon: true}]"),
       3,
       {{"pods_running", 24}}},
      {"a cordoned rack",
       TwoNodes(batch + ", events: [{at: 0, rack: gpu-rack-0, cordon: true}]", "nodesPerRack: 1"),
       3,
       {{"pods_running", 24}}},
      {"a rack of Node objects",
       TwoNodes("workloads: [{name: w, gpus: 1, count: 32}], events: [{at: 0, rack: r, cordon: true}]") +
           NodeObject("a") + NodeObject("b", "s"),
       3,
       {{"pods_running", 72}}},
      {"a pool that grows", TwoNodes(batch + ", events: [{at: 1m, pool: gpu, scale: 4}]"), 3, {{"nodes", 12}}},
  };
  Write("t.csv", "submit,duration,gpus\n0,60,1\n600,60,8\n1200,60,1\n1800,60,8\n");
  for (const Row& row : rows) {
    SCOPED_TRACE(row.name);
    const nlohmann::json metrics = MetricsAt(row.input, row.factor);
    for (const auto& [name, value] : row.metrics) EXPECT_NEAR(metrics[name].get<double>(), value, 1e-6) << name;
  }
}

TEST_F(Factor, EachTwinOfADumpedJobKeepsItsOwnPods) {
  const std::string dump =
      NodeObject("a") +
      Object("batch/v1", "Job", "j, uid: '1'",
             fmt::format("spec: {{template: {{{}}}}}, status: {{active: 1}}", GpuPodSpec(8, "restartPolicy: Never"))) +
      Object("v1", "Pod",
             "j-abcde, uid: '2', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: j, uid: '1', controller: "
             "true}]",
             GpuPodSpec(8, "restartPolicy: Never, nodeName: a") + ", status: {phase: Running}");
  EXPECT_EQ(MetricsAt(dump, 2)["jobs"], 2);
  EXPECT_THAT(Rows("select name, node from pods order by 1"), ElementsAre("j-abcde|a", "j-abcde-x2|a-x2"));
}

TEST_F(Factor, SaysWhatItCannotMultiply) {
  struct Row {
    std::string input, factors;
    int status;
    std::string says;
  };
  const std::string pod = Object("v1", "Pod", "p", GpuPodSpec(1));
  const std::vector<Row> rows{
      {TwoNodes("") + pod, "1,1.5", 2, "use whole factors"},
      {TwoNodes(fmt::format("workloads: [{{name: w, template: {{apiVersion: v1, kind: Pod, {}}}}}]",
                            GpuPodSpec(1, "nodeSelector: {kubernetes.io/hostname: gpu-0}"))),
       "1,2", 2, "name a node"},
      {TwoNodes("") +
           Object("v1", "Pod", "p", GpuPodSpec(1, "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]")) +
           Object("v1", "PersistentVolumeClaim", "c",
                  "spec: {accessModes: [ReadWriteOnce], storageClassName: s, resources: {requests: {storage: 1Gi}}}") +
           Object("storage.k8s.io/v1", "StorageClass", "s", "provisioner: p"),
       "1,2", 2, "has a volume"},
      {NodeObject("a") + NodeObject("a-x2"), "1,2", 2, "name of the Node a-x2"},
      {TwoNodes(""), "1,1.1", 2, "both have 2 nodes"},
      {TwoNodes(""), "0,1", 2, "above 0"},
      {TwoNodes(""), "1,2x", 2, "above 0"},
      {TwoNodes(""), "1,1000000", 2, "past the limit"},
      {TwoNodes(""), "1,1.3", 0, "rounded from 2.6 to 3"},
      {TwoNodes("events: [{at: 0, node: gpu-1, cordon: true}]"), "0.5,1", 0, "there is no gpu-1"},
  };
  for (const Row& row : rows) {
    const Outcome outcome = Call({"scale", "-", "--no-db", "--factor", row.factors}, row.input);
    EXPECT_EQ(outcome.status, row.status) << row.says;
    EXPECT_THAT(outcome.err, HasSubstr(row.says));
  }
}

// With a whole factor, a cluster under an ideal control plane is so many clusters side by side.
TEST_F(Factor, AWholeOneMultipliesTheTotals) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
  for (int trial = 0; trial < 10; ++trial) {
    const int count = up_to(40), quota = up_to(20), cordoned = up_to(2) - 1, factor = 1 + up_to(5);
    const std::string input =
        TwoNodes(
            fmt::format("policy: kueue, queues: [{{name: q, quota: {}}}], workloads: [{{name: w, queue: q, gpus: 1, "
                        "count: {}}}], events: [{{at: 0, node: gpu-{}, cordon: true}}]",
                        quota, count, cordoned)) +
        (trial % 2 == 0 ? NodeObject("a") : "");
    const nlohmann::json one = MetricsAt(input, 1), many = MetricsAt(input, factor);
    for (const char* name : {"nodes", "gpus", "jobs", "pods_running", "pods_pending"}) {
      EXPECT_EQ(many[name].get<int>(), factor * one[name].get<int>()) << name << " at " << factor << " of " << input;
    }
  }
}

}  // namespace
}  // namespace fakefleet
