#include <algorithm>
#include <map>
#include <string>

#include "sim/policy/placements/packing/fragmentation.h"

namespace fakefleet {
namespace {

constexpr double kPercentCovered = 95;
// Stands in for a stream whose length cannot be told from its own fields.
constexpr double kJobsOfALoad = 1000;

struct PodKind {
  PackingRequest request;
  std::string nodes;
  auto operator<=>(const PodKind&) const = default;
};

struct Tally {
  double pods = 0;
  ShapeId example{};
};

// Lists of GPU models sort as they do in a trace, where `|` joins them.
std::string DescribeNodes(const PodTemplate& pod) {
  std::string text;
  for (const auto& [key, value] : pod.node_selector) text.append(key).append("=").append(value).append(",");
  for (const NodeSelectorTerm& term : pod.node_affinity.required) {
    for (const auto* requirements : {&term.expressions, &term.fields}) {
      for (const Requirement& requirement : *requirements) {
        text.append(requirement.key).append(" ").append(std::to_string(static_cast<int>(requirement.op)));
        for (const std::string& value : requirement.values) text.append("|").append(value);
        text += ',';
      }
    }
    text += ';';
  }
  return text;
}

double ExpectedJobs(const Workload& workload, const Scenario& scenario) {
  if (workload.count) return static_cast<double>(*workload.count);
  const double span = std::max(0.0, Seconds(scenario.until.value_or(Duration{})) - Seconds(workload.start));
  if (const auto* poisson = std::get_if<PoissonArrival>(&workload.arrival)) return span * poisson->per_second;
  const auto* every = std::get_if<EveryArrival>(&workload.arrival);
  return every != nullptr && every->gap > Duration{} ? span / Seconds(every->gap) : kJobsOfALoad;
}

std::map<PodKind, Tally> CountKinds(Cluster& cluster, const CardReader& reader) {
  std::map<PodKind, Tally> kinds;
  const auto count = [&](const JobTemplate& job, double jobs) {
    for (const Role& role : job.roles) {
      const ShapeId shape = cluster.InternShape(role.pod, job.namespace_name);
      Tally& tally = kinds[{reader.RequestOf(cluster.shapes()[shape]), DescribeNodes(*role.pod)}];
      tally = {.pods = tally.pods + (jobs * role.replicas * job.groups_at_once()), .example = shape};
    }
  };
  for (const Workload& workload : cluster.scenario().workloads) {
    double weights = 0;
    for (const JobVariant& variant : workload.mix) weights += variant.weight;
    // A trace's weights count its rows, however many of them are then dropped or drawn again.
    const double jobs = workload.trace ? weights : ExpectedJobs(workload, cluster.scenario());
    if (workload.mix.empty()) count(*workload.job, jobs);
    if (weights <= 0) continue;
    for (const JobVariant& variant : workload.mix) count(*variant.job, jobs * variant.weight / weights);
  }
  return kinds;
}

}  // namespace

TypicalPods::TypicalPods(Cluster& cluster, const CardReader& reader) {
  const std::map<PodKind, Tally> kinds = CountKinds(cluster, reader);
  std::vector<std::pair<PodKind, Tally>> commonest(kinds.rbegin(), kinds.rend());
  std::ranges::stable_sort(commonest, std::greater{}, [](const auto& kind) { return kind.second.pods; });
  double total = 0;
  for (const auto& [kind, tally] : commonest) total += tally.pods;
  double covered = 0;
  for (const auto& [kind, tally] : commonest) {
    if (100 * covered >= kPercentCovered * total) break;
    covered += tally.pods;
    requests_.push_back({kind.request, tally.pods});
    matchers_.emplace_back(cluster.shapes().RulesOf(tally.example), cluster.nodes());
  }
}

std::vector<bool> TypicalPods::AllowedOn(NodeId node) const {
  std::vector<bool> allowed(matchers_.size());
  for (std::size_t i = 0; i < matchers_.size(); ++i) allowed[i] = matchers_[i].Of(node).selected;
  return allowed;
}

}  // namespace fakefleet
