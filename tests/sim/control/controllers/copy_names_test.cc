#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <map>

#include "models/core/random.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

constexpr auto kCopyPolicies = std::to_array(
    {"kube-default", "gang+binpack", "coscheduling", "first-fit+topology", "srtf", "backfill", "kueue", "volcano"});

std::string HostTerm(std::string_view kind, std::string_view term) {
  return fmt::format(
      "affinity: {{{}: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: kubernetes.io/hostname, "
      "{}}}]}}}}",
      kind, term);
}

std::string ApartBy(std::string_view label) {
  return HostTerm("podAntiAffinity", fmt::format("labelSelector: {{matchLabels: {{{}}}}}", label));
}

// A manifest called `mnist`, whose pods of one GPU have the label.
std::string ManifestOf(std::string_view kind, int pods, std::string_view rule, std::string_view label = "app: train") {
  const std::string pod = fmt::format(
      "metadata: {{labels: {{{}}}}}, spec: {{restartPolicy: {}, {}, containers: [{{name: pytorch, image: i, resources: "
      "{{limits: {{nvidia.com/gpu: 1}}}}}}]}}",
      label, kind == "Deployment" ? "Always" : "Never", rule);
  const std::map<std::string_view, std::pair<std::string_view, std::string_view>> forms = {
      {"Job", {"batch/v1", "parallelism: {0}, template: {{{1}}}"}},
      {"Deployment", {"apps/v1", "replicas: {0}, selector: {{matchLabels: {{{2}}}}}, template: {{{1}}}"}},
      {"PyTorchJob", {"kubeflow.org/v1", "pytorchReplicaSpecs: {{Worker: {{replicas: {0}, template: {{{1}}}}}}}"}},
      {"JobSet",
       {"jobset.x-k8s.io/v1alpha2",
        "replicatedJobs: [{{name: w, template: {{spec: {{parallelism: {0}, template: {{{1}}}}}}}}}]"}}};
  if (kind == "Pod") return fmt::format("{{apiVersion: v1, kind: Pod, {}}}", pod);
  const auto [version, spec] = forms.at(kind);
  return fmt::format("{{apiVersion: {}, kind: {}, metadata: {{name: mnist}}, spec: {{{}}}}}", version, kind,
                     fmt::format(fmt::runtime(spec), pods, pod, label));
}

std::string CopiesOn(int nodes, std::string_view manifest, std::string_view fields = "count: 4, duration: 1h") {
  return ScenarioYaml(
      fmt::format("controlPlane: ideal, pools: [{{name: n, count: {}, resources: {{nvidia.com/gpu: 8}}}}], "
                  "workloads: [{{name: train, {}, template: {}}}]",
                  nodes, fields, manifest));
}

TEST(CopyNames, ARuleThatReadsTheNameConcernsOneCopy) {
  struct Case {
    const char* name;
    std::string yaml;
    int started_at_once;
  };
  const std::string by_key = HostTerm("podAntiAffinity", "labelSelector: {}, matchLabelKeys: [job-name]");
  const std::string spread =
      "topologySpreadConstraints: [{maxSkew: 1, minDomains: 3, topologyKey: kubernetes.io/hostname, "
      "whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [job-name]}]";
  const std::string exclusive = HostTerm("podAntiAffinity", "labelSelector: {}, mismatchLabelKeys: [job-name]");
  const std::string by_uid = HostTerm("podAntiAffinity", "labelSelector: {}, matchLabelKeys: [controller-uid]");
  const auto bystander = [](std::string_view label) {
    return PodYaml("other", "cpu: 1", "fakefleet/submit-at: 1s, fakefleet/duration: 1s", ApartBy(label));
  };
  const std::vector<Case> cases = {
      {"matchLabelKeys", CopiesOn(2, ManifestOf("Job", 2, by_key)), 8},
      {"a third pod still has no host", CopiesOn(2, ManifestOf("Job", 3, by_key)), 8},
      {"the Job's UID", CopiesOn(2, ManifestOf("Job", 2, by_uid)), 8},
      {"spread", CopiesOn(2, ManifestOf("Job", 3, spread)), 8},
      {"mismatchLabelKeys", CopiesOn(2, ManifestOf("Job", 1, exclusive)), 2},
      {"the manifest's name", CopiesOn(2, ManifestOf("Job", 3, ApartBy("job-name: mnist"))), 8},
      {"PyTorchJob", CopiesOn(2, ManifestOf("PyTorchJob", 2, ApartBy("training.kubeflow.org/job-name: train"))), 8},
      {"JobSet", CopiesOn(2, ManifestOf("JobSet", 2, ApartBy("jobset.sigs.k8s.io/jobset-name: train"))), 8},
      {"the template's own label", CopiesOn(2, ManifestOf("Deployment", 3, ApartBy("app: train"))), 8},
      {"another value is shared", CopiesOn(2, ManifestOf("Job", 2, ApartBy("app: x"), "app: x")), 2},
      {"so is the label of lone pods", CopiesOn(2, ManifestOf("Pod", 1, ApartBy("app: train"))), 2},
      {"and of Jobs of one pod", CopiesOn(2, ManifestOf("Job", 1, ApartBy("app: train"))), 2},
      {"and one that others select", CopiesOn(2, ManifestOf("Job", 2, ApartBy("app: train"))) + bystander("app: train"),
       2},
  };
  for (const Case& c : cases) {
    for (const char* policy : kCopyPolicies) {
      SCOPED_TRACE(fmt::format("{} under {}", c.name, policy));
      const Outcome run = RunOf(c.yaml, {fmt::format("policy={}", policy), "until=10m"});
      EXPECT_EQ(std::ranges::count(run.pods, 0.0, &PodRow::bound), c.started_at_once);
    }
  }
}

TEST(CopyNames, AnotherPodCanAskForOneCopy) {
  const std::string follower = PodYaml("follower", "cpu: 1", "fakefleet/duration: 1s",
                                       HostTerm("podAffinity", "labelSelector: {matchLabels: {job-name: train-2}}"));
  const Outcome run = RunOf(
      CopiesOn(4, ManifestOf("Job", 1, "priority: 0"), "count: 4, duration: 1h, arrival: {every: 1m}") + follower);
  EXPECT_EQ(run.Pod("follower").bound, 120);
  EXPECT_EQ(run.Pod("follower").node, run.Pod("train-2-0").node);
}

// Aliases go from copy to copy, under preemption too, and the rule must hold for each.
TEST(CopyNames, PodsOfOneCopyNeverShareAHost) {
  for (std::uint64_t seed = 1; seed <= 32; ++seed) {
    RandomStream random(seed, "copies");
    const int pods = 2 + static_cast<int>(random.Below(2));
    const std::string yaml =
        CopiesOn(3, ManifestOf(random.Below(2) == 0 ? "Job" : "PyTorchJob", pods, ApartBy("app: train")),
                 "count: 30, duration: {exponential: {mean: 1h}}, arrival: {poisson: 20/h}") +
        PodYaml("urgent", "nvidia.com/gpu: 8", "fakefleet/submit-at: 45m, fakefleet/duration: 10m", "priority: 9");
    const char* const policy = kCopyPolicies[seed % kCopyPolicies.size()];
    SCOPED_TRACE(fmt::format("seed {}, {}", seed, policy));
    const Outcome run = RunOf(yaml, {fmt::format("policy={}", policy), fmt::format("seed={}", seed),
                                     random.Below(2) == 0 ? "controlPlane=real" : "controlPlane=ideal"});
    EXPECT_EQ(run.Metric("jobs_completed") + run.Metric("jobs_failed"), 31);
    for (const PodRow& a : run.pods) {
      for (const PodRow& b : run.pods) {
        if (&a == &b || a.job != b.job || a.node != b.node || !a.bound || !b.bound) continue;
        EXPECT_FALSE(a.bound < b.finished && b.bound < a.finished) << a.name << " and " << b.name;
      }
    }
  }
}

}  // namespace
}  // namespace fakefleet
