#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "models/scenario/limits.h"
#include "scenarios/scenario/spec.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// Absent if the copies all come at once, or under `load`, whose rate the engine works out and checks.
std::optional<double> MeanGapSeconds(const Arrival& arrival) {
  if (const auto* poisson = std::get_if<PoissonArrival>(&arrival)) return 1 / poisson->per_second;
  if (const auto* every = std::get_if<EveryArrival>(&arrival)) return Seconds(every->gap);
  return std::nullopt;
}

double ExpectedJobs(const Workload& workload, std::optional<Duration> until) {
  if (workload.count) return static_cast<double>(*workload.count);
  const std::optional<double> gap = MeanGapSeconds(workload.arrival);
  if (!gap) return 0;
  const double span = std::max(Seconds(SimTime{until.value_or(Duration{})} - workload.start), 0.0);
  return *gap == 0 ? std::numeric_limits<double>::infinity() : span / *gap;
}

double PodsOf(const JobTemplate& job, std::int64_t nodes) {
  const std::int64_t groups = job.is_per_node() ? nodes : job.completions().value_or(job.groups_at_once());
  return static_cast<double>(groups) * job.group_size();
}

double MeanPods(const Workload& workload, std::int64_t nodes) {
  if (workload.mix.empty()) return PodsOf(*workload.job, nodes);
  double pods = 0;
  double weight = 0;
  for (const JobVariant& variant : workload.mix) {
    pods += variant.weight * PodsOf(*variant.job, nodes);
    weight += variant.weight;
  }
  return pods / weight;
}

// At least what any pod of the workload that names its node asks for, of any resource.
double LargestBoundRequest(const Workload& workload) {
  double largest = 0;
  for (const Role& role : workload.job->roles) {
    if (role.pod->node_name.empty()) continue;
    double sum = 0;
    for (const Container& container : role.pod->containers) {
      for (const auto& [resource, amount] : container.requests) sum += static_cast<double>(amount.value);
    }
    for (const auto& [resource, amount] : role.pod->overhead) sum += static_cast<double>(amount.value);
    largest = std::max(largest, sum);
  }
  return largest;
}

// A sum over workloads, which knows the one that adds most.
class Tally {
 public:
  void Add(const Workload& workload, double amount) {
    sum_ += amount;
    if (amount <= most_) return;
    most_ = amount;
    largest_ = &workload;
  }
  // Null if the sum is within the limit.
  [[nodiscard]] const Workload* Culprit(double limit) const { return sum_ > limit ? largest_ : nullptr; }

 private:
  double sum_ = 0, most_ = 0;
  const Workload* largest_ = nullptr;
};

bool ArrivesTooLate(const Workload& workload) {
  const std::optional<double> gap = MeanGapSeconds(workload.arrival);
  if (!gap || !workload.count) return false;
  const double last = Seconds(workload.start.since_start) + (*gap * (static_cast<double>(*workload.count) - 1));
  return last > Seconds(kLongestTime);
}

}  // namespace

void CheckSize(const Scenario& scenario, const Field& spec, const Location& inputs) {
  Diagnostics& diagnostics = spec.diagnostics();
  std::int64_t nodes = 0;
  for (const NodeGroup& group : scenario.node_groups) nodes += group.count;
  if (nodes > kMostNodes) {
    diagnostics.Error(spec["pools"] ? spec["pools"].Locate() : inputs,
                      fmt::format("{} nodes are past the limit of {}", nodes, kMostNodes),
                      "lower a count, a `scale` or the `factor`, or give fewer Nodes");
  }

  const auto refuse = [&](const Workload& workload, std::string_view problem, std::string_view fix) {
    diagnostics.Error(workload.copies && spec["workloads"] ? spec["workloads"].Locate() : inputs, std::string(problem),
                      fmt::format("{} {} {}", fix, workload.copies ? "the workload" : "the " + workload.job->kind,
                                  Quote(workload.name)));
  };
  Tally pods;
  Tally bound_requests;
  for (const Workload& workload : scenario.workloads) {
    if (workload.history.finished) continue;
    const double own = ExpectedJobs(workload, scenario.until) * std::max(MeanPods(workload, nodes), 1.0);
    pods.Add(workload, own);
    bound_requests.Add(workload, own * LargestBoundRequest(workload));
    if (!scenario.until && ArrivesTooLate(workload)) {
      refuse(workload, "jobs would arrive past the limit of virtual time, 1000 years",
             "set `until`, or lower the count or the gaps of");
    }
  }
  if (const Workload* const culprit = pods.Culprit(kMostPods)) {
    refuse(*culprit, fmt::format("there would be more pods than the limit of {}", kMostPods),
           "lower a count, a rate or `until`, starting with");
  } else if (const Workload* const largest = bound_requests.Culprit(kLargestBoundSum)) {
    refuse(*largest, "the requests of pods with a nodeName add up past the limit of 4Ei", "check the suffixes in");
  }
}

}  // namespace fakefleet
