#include <gmock/gmock.h>

#include "tests/e2e/pipeline.h"

namespace fakefleet {
namespace {

using ::testing::HasSubstr;
using LimitsTest = PipelineTest;

// Scripts that save their input as `f`, and run it.
std::string Saved(const std::string& text) { return "echo '" + text + "' > f; run f"; }

std::string Spec(const std::string& spec) { return "{apiVersion: fakefleet/v1, kind: Scenario, spec: {" + spec + "}}"; }

std::string Node(const std::string& resources) {
  return "{apiVersion: v1, kind: Node, metadata: {name: one}, status: {capacity: {pods: 9, " + resources + "}}}";
}

std::string Controller(const std::string& kind, const std::string& spec, const std::string& pod = "",
                       const std::string& limits = "") {
  return "{apiVersion: " + std::string(kind == "Job" ? "batch" : "apps") + "/v1, kind: " + kind +
         ", metadata: {generateName: w-}, spec: {" + spec +
         " selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {" + pod +
         " containers: [{name: c, image: i, resources: {limits: {" + limits + "}}}]}}}}";
}

std::string Times(int count, const std::string& object) {
  std::string text;
  for (int i = 0; i < count; ++i) text += "\n---\n" + object;
  return text;
}

TEST_F(LimitsTest, HugeAndEndlessInputIsRefused) {
  ExpectRefusals({
      {"yes | head -c 1000 > f; truncate -s 9G f; run f", "f: ", "limit of 8 GiB"},
      {"run /dev/zero", "/dev/zero: ", "binary"},
      {"yes word | run -", "<stdin>:", "limit of 8 MiB"},
      {"yes '# a comment' | run -", "<stdin>:", "limit of 8 MiB"},
      {R"({ echo '{"a":'; yes '       '; } | run -)", "<stdin>:", "limit of 8 MiB"},
      {"{ echo '{}'; yes '       '; } | run -", "<stdin>:", "limit of 8 MiB"},
      {"yes 'a: b' | run -", "<stdin>:", "limit of 100000"},
      {"yes '{}' | run -", "<stdin>: ", "limit of 1000 mistakes"},
      {"ff compare --no-db --policy fifo,gang - < /dev/zero", "<stdin>: ", "limit of 256 MiB"},
      {R"(yes '{"kind": "Secret"}' | head -n 1000000 | gzip > f; run f)", "f: ", "limit of 1 MiB plus 250 times"},
  });
}

TEST_F(LimitsTest, NestingAliasesAndCyclesAreRefused) {
  std::string aliases = "a0: &a0 x";
  for (int i = 1; i < 40; ++i) {
    const std::string own = "a" + std::to_string(i);
    const std::string earlier = "*a" + std::to_string(i - 1);
    aliases += "\n" + own + ": &" + own + " [" + earlier + ", " + earlier + "]";
  }
  Write("other", Spec("include: [f]"));
  ExpectRefusals({
      {Saved("a: " + std::string(50'000, '[')), "f:1: ", "limit of 200"},
      {Saved("{\"a\": " + std::string(50'000, '[')), "f:1: ", "limit of 200"},
      {Saved(aliases), "f:", "aliases expand past the limit"},
      {Saved(Spec("include: [f]")), "f:1: ", "cycle"},
      {Saved(Spec("include: [other]")), "other:1: ", "a second Scenario"},
      {"mkdir d; ln -s a.yaml d/a.yaml; run d", "d/a.yaml: ", "symbolic links"},
      {"mkdir e; ln -s .. e/up; run e", "e: ", "holds no"},
  });
}

TEST_F(LimitsTest, TooManyNodesAndDevicesAreRefused) {
  const auto pool = [](const std::string& fields) { return Saved(Spec("pools: [{name: a, " + fields + "}]")); };
  const std::string h100 = "nvidia: {product: NVIDIA-H100-80GB-HBM3, ";
  ExpectRefusals({
      {pool("count: 1000001"), "f:1: ", "0 to 1000000"},
      {Saved(Spec("pools: [{name: a, count: 1000000}]") + Times(1, Node(""))), "f:1: ", "limit of 1000000"},
      {Saved(Spec("pools: [{name: a}, {name: b}], events: [{at: 1, pool: a, scale: 1000000}]")),
       "f:1: ", "limit of 1000000"},
      {pool(h100 + "count: 65}"), "f:1: ", "1 to 64"},
      {pool(h100 + "sharing: {timeSlicing: {resources: [{name: gpu, replicas: 9000}]}}}"), "f:1: ", "limit of 65536"},
      {pool("resources: {nvidia.com/gpu: 1G}"), "f:1: ", "limit of 65536"},
      {Saved(Node("nvidia.com/gpu: 1e15")), "f:1: ", "limit of 65536"},
      {pool("intel: {fakedev: {DevCount: 129}}"), "f:1: ", "128"},
      {pool("intel: {fakedev: {DevCount: 1}, sharedDevNum: 10001}"), "f:1: ", "to 10000"},
      {pool("nics: [{name: ib0, vfs: 256}]"), "f:1: ", "0 to 255"},
  });
  EXPECT_EQ(Shell(Saved(Node("example.com/bytes: 1e15"))).status, 0);
  EXPECT_THAT(Shell(Saved(Node("nvidia.com/gpu: 5000"))).err, HasSubstr("GPU metrics leave them out"));
}

TEST_F(LimitsTest, TooManyPodsAreRefused) {
  const auto workload = [](const std::string& fields) {
    return Saved(Spec("until: 1000d, pools: [{name: a, preset: dgx-h100}], workloads: [{name: w, " + fields + "}]"));
  };
  const std::string never = "restartPolicy: Never,";
  ExpectRefusals({
      {Saved(Controller("Deployment", "replicas: 2147483647,")), "f:1: ", "0 to 1000000"},
      {Saved(Controller("Job", "completions: 1000001,", never)), "f:1: ", "0 to 1000000"},
      {Saved(Controller("Job", "parallelism: 1000001,", never)), "f:1: ", "0 to 1000000"},
      {Saved("{apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {mpiReplicaSpecs: {Worker: "
             "{replicas: 1e9, template: {spec: {containers: [{name: c, image: i}]}}}}}}"),
       "f:1: ", "to 1000000"},
      {Saved(Times(101, Controller("Deployment", "replicas: 1000000,"))), "f: ", "limit of 100000000"},
      {Saved(Spec("pools: [{name: a, count: 1000000}]") + Times(101, Controller("DaemonSet", ""))),
       "f: ", "limit of 100000000"},
      {workload("gpus: 1, count: 100000001"), "f:1: ", "0 to 100000000"},
      {workload("gpus: 64, count: 20000000"), "f:1: ", "limit of 100000000"},
      {workload("gpus: 1, arrival: {poisson: 2/s}"), "f:1: ", "limit of 100000000"},
      {workload("gpus: 1, arrival: {every: 0}"), "f:1: ", "limit of 100000000"},
      {workload("gpus: 1, duration: 1s, arrival: {load: 1}"), "f:1: workloads.w.arrival: ", "100000000"},
  });
}

TEST_F(LimitsTest, TooMuchTimeAndTooLargeAmountsAreRefused) {
  Write("node", Node(""));
  ExpectRefusals({
      {Saved(Spec("until: 365001d")), "f:1: ", "limit of 1000 years"},
      {"run node --until 1e30", "until: ", "limit of 1000 years"},
      {Saved(Spec("workloads: [{name: w, gpus: 1, count: 2000, arrival: {every: 365d}}]")), "f:1: ", "1000 years"},
      {Saved(Node("memory: 9Ei")), "f:1: ", "within the limit"},
      {Saved(Node("cpu: 1e300")), "f:1: ", "within the limit"},
      {Saved(Controller("Deployment", "replicas: 2000,", "nodeName: one,", "memory: 8Pi")), "f: ", "limit of 4Ei"},
      {"ff compare node --no-db --policy fifo,gang --seeds 50001", "seeds", "limit of 100,000"},
  });
}

TEST_F(LimitsTest, InputWithNothingToSimulateIsRefused) {
  const std::string config_map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}";
  ExpectRefusals({
      {": > f; run f", "f: ", "no objects"},
      {": | gzip | run -", "<stdin>: ", "no objects"},
      {Saved("# a comment\n---"), "f: ", "no objects"},
      {Saved("{apiVersion: v1, kind: List, items: []}"), "f: ", "no objects"},
      {"mkdir d; run d", "d: ", "holds no"},
      {Saved(Spec("")), "f: ", "nothing to simulate"},
      {Saved(config_map), "f: ", "nothing to simulate"},
      {"ff explain f", "f: ", "nothing to simulate"},
      {"ff compare --no-db --policy fifo,gang f", "f: ", "nothing to simulate"},
  });
  for (const std::string& script :
       {std::string("ff validate f"), Saved(Node("")), Saved(Controller("Deployment", ""))}) {
    EXPECT_EQ(Shell(script).status, 0) << script;
  }
}

}  // namespace
}  // namespace fakefleet
