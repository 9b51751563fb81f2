#include "tests/benchmarks/whole/hard_cases.h"

#include <fmt/format.h>

namespace fakefleet {
namespace {

constexpr std::string_view kEightGpus = "nvidia: {product: NVIDIA-A100-SXM4-80GB, count: 8}";

std::string Scenario(std::string_view settings, int nodes, std::string_view pool,
                     const std::vector<std::string>& workloads) {
  return fmt::format(
      "apiVersion: fakefleet/v1\nkind: Scenario\nmetadata: {{name: hard}}\n"
      "spec: {{pools: [{{name: node, count: {}, cpu: 96, memory: 1Ti, nodesPerRack: 16, {}}}],\n workloads: [{}], "
      "{}}}\n",
      nodes, pool, fmt::join(workloads, ",\n"), settings);
}

std::string Pods(std::string_view name, int count, std::string_view fields, std::string_view limits,
                 std::string_view spec = "") {
  return fmt::format(
      "{{name: {0}, count: {1}, template: {{apiVersion: v1, kind: Pod, metadata: {{labels: {{app: {0}}}}}, spec: "
      "{{containers: [{{name: main, image: app, resources: {{limits: {{cpu: 1, memory: 8Gi, {3}}}}}}}], {4}}}}}, {2}}}",
      name, count, fields, limits, spec);
}

// Hour-long jobs, so many at a time on average.
std::string Churn(int at_once) {
  return fmt::format("arrival: {{poisson: {}/h}}, duration: {{exponential: {{mean: 1h}}}}", at_once);
}

// Eight apps fill the cluster. `rule` is the spec of each, with "APP" for its selector.
HardCase Neighbours(std::string name, std::string_view plane, std::string_view rule) {
  return {std::move(name), "40,000 pods of 8 apps, 5,000 nodes", [=](int size) {
            std::vector<std::string> apps;
            for (int app = 0; app < 8; ++app) {
              std::string spec(rule);
              for (std::size_t at = 0; (at = spec.find("APP")) != std::string::npos;) {
                spec.replace(at, 3, fmt::format("labelSelector: {{matchLabels: {{app: app{}}}}}", app));
              }
              apps.push_back(Pods(fmt::format("app{}", app), 500 * size, "", "nvidia.com/gpu: 1", spec));
            }
            return Scenario(fmt::format("controlPlane: {}", plane), 500 * size, kEightGpus, apps);
          }};
}

HardCase Preemption(std::string name, std::string_view plane) {
  return {std::move(name), "10,000 pods preempt on 5,000 full nodes", [=](int size) {
            const std::string urgent = fmt::format("priority: 9, arrival: {{poisson: {}/h}}, duration: 1h", 100 * size);
            return Scenario(fmt::format("controlPlane: {}", plane), 500 * size, kEightGpus,
                            {Pods("low", 4400 * size, "", "nvidia.com/gpu: 1"),
                             Pods("high", 1000 * size, urgent, "nvidia.com/gpu: 2")});
          }};
}

HardCase Pending(std::string name, int shapes) {
  return {std::move(name), fmt::format("50,000 pods of {} shapes wait while 200,000 come and go", shapes),
          [=](int size) {
            std::vector<std::string> workloads{Pods("busy", 20'000 * size, Churn(2000 * size), "nvidia.com/gpu: 1")};
            for (int shape = 0; shape < shapes; ++shape) {
              const std::string limits = fmt::format("nvidia.com/gpu: 8, ephemeral-storage: {}Gi", 40'000 + shape);
              workloads.push_back(Pods(fmt::format("stuck{}", shape), 5000 * size / shapes, "", limits));
            }
            return Scenario("", 500 * size, kEightGpus, workloads);
          }};
}

HardCase Shared(std::string name, std::string_view pool, std::string_view resource) {
  return {std::move(name), "500,000 pods, 10,000 nodes", [=](int size) {
            return Scenario("controlPlane: ideal", 1000 * size, pool,
                            {Pods("small", 50'000 * size, Churn(30'000 * size), resource)});
          }};
}

HardCase DaemonSets() {
  return {"daemonsets", "5 DaemonSets, 100,000 nodes", [](int size) {
            std::string text = Scenario("", 10'000 * size, kEightGpus, {});
            for (int set = 0; set < 5; ++set) {
              // The last one fits nowhere.
              text += fmt::format(
                  "---\n{{apiVersion: apps/v1, kind: DaemonSet, metadata: {{name: d{0}}}, spec: {{selector: "
                  "{{matchLabels: {{app: d{0}}}}}, "
                  "template: {{metadata: {{labels: {{app: d{0}}}}}, spec: {{containers: [{{name: main, image: app, "
                  "resources: {{limits: {{cpu: 20}}}}}}]}}}}}}}}\n",
                  set);
            }
            return text;
          }};
}

// With priorities, a fifth of the jobs are urgent.
std::vector<std::string> QueuedWork(int queues, int jobs_each, bool has_priorities) {
  std::vector<std::string> workloads;
  for (int queue = 0; queue < queues; ++queue) {
    const auto add = [&](std::string_view name, int fifths, std::string_view fields) {
      workloads.push_back(fmt::format(
          "{{name: {0}{1}, queue: q{1}, count: {2}, gpus: {{1: 70, 4: 20, 16: 10}}, arrival: {{poisson: {3}/h}}, "
          "duration: {{exponential: {{mean: 1h}}}}, {4}}}",
          name, queue, jobs_each * fifths / 5, (8 + queue % 15) * fifths / 5.0, fields));
    };
    add("w", has_priorities ? 4 : 5, has_priorities ? "checkpoint: continuous" : "");
    if (has_priorities) add("urgent", 1, "priority: 9, checkpoint: continuous");
  }
  return workloads;
}

// `weights` is how many different ones there are.
HardCase Queues(std::string name, std::string_view policy, std::string_view preemption = "never", int weights = 1) {
  const int jobs_each = preemption == "never" ? 500 : 125;  // Searches for victims are slow.
  return {std::move(name), fmt::format("200 queues, {},000 jobs, overloaded", jobs_each / 5), [=](int size) {
            std::vector<std::string> queues;
            queues.reserve(20 * static_cast<std::size_t>(size));
            for (int queue = 0; queue < 20 * size; ++queue) {
              const int quota = 40 + 5 * (2 * (queue % weights) + 1 - weights);
              queues.push_back(
                  fmt::format("{{name: q{}, cohort: all, quota: {}, preemption: {}}}", queue, quota, preemption));
            }
            return Scenario(
                fmt::format("policy: {}, controlPlane: ideal, queues: [{}]", policy, fmt::join(queues, ", ")),
                100 * size, kEightGpus, QueuedWork(20 * size, jobs_each, preemption == "priority"));
          }};
}

// Two flavors of cpu, memory and GPUs.
HardCase ClusterQueues(std::string name, std::string_view preemption) {
  return {std::move(name), "200 ClusterQueues of 2 flavors and 3 resources, 100,000 jobs", [=](int size) {
            constexpr std::string_view kObject = "---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: ";
            constexpr std::string_view kQuotas =
                "resources: [{name: cpu, nominalQuota: 240}, {name: memory, nominalQuota: 2560Gi}, {name: "
                "nvidia.com/gpu, nominalQuota: 20}]";
            std::string text = Scenario("policy: kueue, controlPlane: ideal", 100 * size, kEightGpus,
                                        QueuedWork(20 * size, 500, /*has_priorities=*/true));
            for (const std::string_view flavor : {"reserved", "spot"}) {
              text += fmt::format("{}ResourceFlavor, metadata: {{name: {}}}}}\n", kObject, flavor);
            }
            for (int queue = 0; queue < 20 * size; ++queue) {
              text += fmt::format(
                  "{0}ClusterQueue, metadata: {{name: q{1}}}, spec: {{cohortName: all, namespaceSelector: {{}}, "
                  "preemption: {{{2}}}, resourceGroups: [{{coveredResources: [cpu, memory, nvidia.com/gpu], flavors: "
                  "[{{name: reserved, {3}}}, {{name: spot, {3}}}]}}]}}}}\n"
                  "{0}LocalQueue, metadata: {{name: q{1}}}, spec: {{clusterQueue: q{1}}}}}\n",
                  kObject, queue, preemption, kQuotas);
            }
            return text;
          }};
}

HardCase Preempting(const std::string& policy) {
  return {policy, "60,000 jobs on 2,000 GPUs, some 20,000 waiting", [=](int size) {
            return Scenario(
                fmt::format("policy: {}, controlPlane: ideal", policy), 250, kEightGpus,
                {fmt::format("{{name: w, count: {}, checkpoint: continuous, gpus: {{1: 70, 4: 20, 16: 10}}, {}}}",
                             6000 * size, Churn(2000))});
          }};
}

}  // namespace

std::vector<HardCase> HardCases() {
  constexpr std::string_view kSpread =
      "topologySpreadConstraints: [{maxSkew: 2, topologyKey: fakefleet/rack, whenUnsatisfiable: ScheduleAnyway, APP}, "
      "{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, APP}]";
  constexpr std::string_view kApart =
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
      "kubernetes.io/hostname, APP}]}}";
  return {
      Neighbours("spread", "real", kSpread),
      Neighbours("spread-ideal", "ideal", kSpread),
      Neighbours("anti-affinity", "real", kApart),
      Neighbours("anti-affinity-ideal", "ideal", kApart),
      Preemption("preemption", "real"),
      Preemption("preemption-ideal", "ideal"),
      Pending("pending", 10),
      Pending("pending-shapes", 1000),
      Shared("mig", "nvidia: {product: NVIDIA-A100-SXM4-80GB, count: 8, migConfig: all-1g.10gb}", "nvidia.com/gpu: 1"),
      Shared("time-slicing",
             "nvidia: {product: Tesla-T4, count: 8, sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, "
             "replicas: 10}]}}}",
             "nvidia.com/gpu: 1"),
      Shared("i915", "intel: {fakedev: {DevCount: 8}, sharedDevNum: 10, allocationPolicy: balanced}",
             "gpu.intel.com/i915: 1"),
      Shared("i915-millicores", "intel: {fakedev: {DevCount: 8}, sharedDevNum: 10, resourceManager: true}",
             "gpu.intel.com/i915: 1, gpu.intel.com/millicores: 150"),
      DaemonSets(),
      Queues("kueue", "kueue"),
      ClusterQueues("kueue-flavors", ""),
      ClusterQueues("kueue-preemption", "reclaimWithinCohort: Any, withinClusterQueue: LowerPriority"),
      Queues("volcano", "volcano"),
      Queues("volcano-weights", "volcano", "never", 4),
      Queues("volcano-reclaim", "volcano", "reclaim"),
      Queues("volcano-preempt", "volcano", "priority"),
      Preempting("srtf"),
      Preempting("srsf"),
      Preempting("las"),
      Preempting("las-gpu"),
  };
}

}  // namespace fakefleet
