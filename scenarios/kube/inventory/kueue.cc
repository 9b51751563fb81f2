#include "scenarios/kube/inventory/kueue.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/kube/pods/constraints.h"

namespace fakefleet {
namespace {

constexpr std::string_view kPriorityLabel = "kueue.x-k8s.io/priority-class";

ResourceQuota ReadQuota(const Field& field, bool has_cohort) {
  field.DoubtKeysBut({"name", "nominalQuota", "borrowingLimit", "lendingLimit"});
  ResourceQuota quota{.resource = std::string(RequiredText(field, "name", kNvidiaGpu))};
  quota.nominal = field.Required("nominalQuota", "8").Quantity(quota.resource).value_or(Amount{});
  quota.borrowing_limit = field["borrowingLimit"].Quantity(quota.resource);
  quota.lending_limit = field["lendingLimit"].Quantity(quota.resource);
  for (const Field& limit : {field["borrowingLimit"], field["lendingLimit"]}) {
    if (limit && !has_cohort) limit.Error("must be nil when cohort is empty", "name a cohort, or remove the limit");
  }
  if (quota.lending_limit > quota.nominal) {
    field["lendingLimit"].Error("must be less than or equal to the nominalQuota", "lower it");
  }
  return quota;
}

ResourceGroup ReadGroup(const Field& field, bool has_cohort, std::set<std::string>& covered_so_far) {
  field.DoubtKeysBut({"coveredResources", "flavors"});
  const std::vector<std::string> covered = field.Required("coveredResources", "[nvidia.com/gpu]").Texts();
  for (const std::string& resource : covered) {
    if (covered_so_far.insert(resource).second) continue;
    field["coveredResources"].Error(fmt::format("{} is covered twice", resource), "list it in one group, once");
  }
  ResourceGroup group;
  for (const Field& entry : field.Required("flavors", "[{name: default, resources: [...]}]").Items()) {
    entry.DoubtKeysBut({"name", "resources"});
    FlavorQuotas flavor{.flavor = std::string(RequiredText(entry, "name", "default-flavor"))};
    for (const Field& quota : entry["resources"].Items()) flavor.quotas.push_back(ReadQuota(quota, has_cohort));
    if (!std::ranges::is_permutation(flavor.quotas, covered, {}, &ResourceQuota::resource)) {
      entry["resources"].Error("must match the coveredResources", "give one quota for each of them");
    }
    if (std::ranges::find(group, flavor.flavor, &FlavorQuotas::flavor) != group.end()) {
      entry["name"].Error("the flavor is listed twice", "remove one of them");
    }
    group.push_back(std::move(flavor));
  }
  return group;
}

bool IsStopped(const Field& spec) { return StatedChoice(spec["stopPolicy"], {"None", "Hold", "HoldAndDrain"}) > 0U; }

void ReadFungibility(const Field& field, ClusterQueue& queue) {
  field.DoubtKeysBut({"whenCanBorrow", "whenCanPreempt", "preference"});
  queue.tries_next_flavor_before_borrowing =
      StatedChoice(field["whenCanBorrow"], {"TryNextFlavor", "MayStopSearch", "Borrow"}) == 0U;
  queue.preempts_before_next_flavor =
      StatedChoice(field["whenCanPreempt"], {"TryNextFlavor", "MayStopSearch", "Preempt"}) > 0U;
  WarnIfStated(field["preference"], "ClusterQueue", "borrowing is preferred to preemption");
}

}  // namespace

QueuePreemption ReadQueuePreemption(const Field& field) {
  using enum PreemptionRule;
  const auto rule = [](const Field& word, std::initializer_list<std::string_view> names, PreemptionRule third) {
    return std::array{kNever, kLowerPriority, third}.at(StatedChoice(word, names).value_or(0));
  };
  field.DoubtKeysBut({"withinClusterQueue", "reclaimWithinCohort", "borrowWithinCohort"});
  const Field borrow = field["borrowWithinCohort"];
  borrow.DoubtKeysBut({"policy", "maxPriorityThreshold"});
  const QueuePreemption preemption{
      .within_queue = rule(field["withinClusterQueue"], {"Never", "LowerPriority", "LowerOrNewerEqualPriority"},
                           kLowerOrNewerEqualPriority),
      .reclaim_within_cohort = rule(field["reclaimWithinCohort"], {"Never", "LowerPriority", "Any"}, kAny),
      .borrow_within_cohort = rule(borrow["policy"], {"Never", "LowerPriority"}, kNever),
      .max_priority_threshold = ReadInt32(borrow["maxPriorityThreshold"])};
  if (preemption.borrow_within_cohort != kNever && preemption.reclaim_within_cohort == kNever) {
    borrow.Error("reclaimWithinCohort=Never and borrowWithinCohort.Policy!=Never", "set reclaimWithinCohort too");
  }
  return preemption;
}

void KueueObjects::ReadClusterQueue(const Field& object, std::string name) {
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"cohort", "cohortName", "resourceGroups", "namespaceSelector", "queueingStrategy", "preemption",
                     "flavorFungibility", "stopPolicy", "fairSharing", "admissionChecks", "admissionChecksStrategy",
                     "admissionScope"});
  ClusterQueue queue{.name = std::move(name),
                     .cohort = std::string(TextOrEmpty(spec[spec["cohortName"] ? "cohortName" : "cohort"])),
                     .namespaces = ReadLabelSelector(spec["namespaceSelector"]),
                     .preemption = ReadQueuePreemption(spec["preemption"]),
                     .strict_fifo = StatedChoice(spec["queueingStrategy"], {"BestEffortFIFO", "StrictFIFO"}) == 1U};
  std::set<std::string> covered;
  for (const Field& group : spec["resourceGroups"].Items()) {
    queue.groups.push_back(ReadGroup(group, !queue.cohort.empty(), covered));
  }
  ReadFungibility(spec["flavorFungibility"], queue);
  if (IsStopped(spec)) queue.inactive = "its stopPolicy holds it";
  for (const std::string_view key : {"fairSharing", "admissionScope"}) {
    WarnIfStated(spec[key], "ClusterQueue", "jobs go by priority and age");
  }
  for (const std::string_view key : {"admissionChecks", "admissionChecksStrategy"}) {
    AssumeIfStated(spec[key], RunsKueueJobs, "ClusterQueue", "every check passes at once");
  }
  config_.cluster_queues.push_back(std::move(queue));
  queues_.push_back({.place = spec.Locate(), .is_dumped = spec.origin() == Origin::kDump});
}

std::string KueueObjects::ReadLocalQueue(const Field& object) {
  CheckMetadataKeys(object["metadata"]);
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"clusterQueue", "stopPolicy", "fairSharing"});
  WarnIfStated(spec["fairSharing"], "LocalQueue", "jobs go by priority and age");
  const std::pair key(ReadNamespace(object["metadata"]), ReadName(object));
  config_.local_queues[key] = {.cluster_queue = std::string(RequiredText(spec, "clusterQueue", "cluster-queue")),
                               .is_stopped = IsStopped(spec)};
  return fmt::format("{}/{}", key.first, key.second);
}

void KueueObjects::ReadFlavor(const Field& object, const std::string& name) {
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"nodeLabels", "nodeTaints", "tolerations", "topologyName"});
  config_.flavors[name] = {.name = name,
                           .node_labels = ReadLabels(spec["nodeLabels"]),
                           .taints = ReadTaints(spec["nodeTaints"]),
                           .tolerations = ReadTolerations(spec["tolerations"])};
  if (const Field topology = spec["topologyName"]; IsStated(topology)) {
    topology_of_flavor_[name] = {.name = std::string(TextOrEmpty(topology)),
                                 .place = topology.Locate(),
                                 .is_dumped = topology.origin() == Origin::kDump};
  }
}

void KueueObjects::ReadTopology(const Field& object, const std::string& name) {
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"levels"});
  const Field field = spec.Required("levels", "[{nodeLabel: kubernetes.io/hostname}]");
  std::vector<std::string>& levels = topologies_[name];
  for (const Field& level : field.Items()) {
    if (!levels.empty() && levels.back() == kHostnameLabel) {
      level.Error("the kubernetes.io/hostname label can only be used at the lowest level", "list the widest first");
    }
    levels.emplace_back(RequiredText(level, "nodeLabel", kHostnameLabel));
  }
  if (field.IsList() && levels.empty()) field.Error("must not be empty", "list node labels, the widest first");
}

void KueueObjects::ReadPriorityClass(const Field& object, const std::string& name) {
  priorities_[name] = ReadInt32(object.Required("value", "1000")).value_or(0);
}

void KueueObjects::ReadTopologyRequest(const Field& metadata, const PodTemplate& pod) {
  const Field annotations = metadata["annotations"];
  if (!annotations.IsMap()) return;
  const Field required = annotations["kueue.x-k8s.io/podset-required-topology"];
  const Field preferred = annotations["kueue.x-k8s.io/podset-preferred-topology"];
  const bool is_free = annotations["kueue.x-k8s.io/podset-unconstrained-topology"].Scalar() == "true";
  for (const std::string_view key :
       {"kueue.x-k8s.io/podset-slice-required-topology", "kueue.x-k8s.io/podset-group-name"}) {
    WarnIfStated(annotations[key], "annotation", "each pod template is placed by itself, as a whole");
  }
  const auto stated = std::ranges::count(std::array{IsStated(required), IsStated(preferred), is_free}, true);
  if (stated == 0) return;
  if (stated > 1) annotations.Error("must not contain more than one topology annotation", "keep one of them");
  topology_requests_[&pod] = {.level = std::string(TextOrEmpty(IsStated(required) ? required : preferred)),
                              .is_required = IsStated(required)};
}

void KueueObjects::ReadRequest(const Field& object, std::span<const Field> pod_templates, JobTemplate& job) {
  if (!job.has_controller && !job.roles.empty()) ReadTopologyRequest(object["metadata"], *job.roles[0].pod);
  const auto topology = std::exchange(topology_requests_, {});
  if (job.queue.empty()) return;
  Field label = object["metadata"]["labels"][kPriorityLabel];
  for (const Field& pod : pod_templates) {
    if (!IsStated(label)) label = pod["metadata"]["labels"][kPriorityLabel];
  }
  classes_in_use_.emplace(TextOrEmpty(label));
  if (topology.empty() && !IsStated(label)) return;
  const auto request = std::make_shared<KueueRequest>();
  for (const Role& role : job.roles) {
    const auto found = topology.find(role.pod.get());
    request->topology.push_back(found == topology.end() ? std::nullopt : std::optional(found->second));
  }
  if (IsStated(label)) {
    priority_claims_.emplace_back(request, Reference{.name = std::string(TextOrEmpty(label)),
                                                     .place = label.Locate(),
                                                     .is_dumped = label.origin() == Origin::kDump});
  }
  job.kueue = request;
}

std::shared_ptr<const KueueConfig> KueueObjects::Resolve(Diagnostics& diagnostics) {
  for (const auto& [request, claim] : priority_claims_) {
    if (const auto found = priorities_.find(claim.name); found != priorities_.end()) {
      request->priority = found->second;
    } else {
      missing_classes_.push_back(
          {.place = claim.place,
           .problem = fmt::format("the WorkloadPriorityClass {} is not in the input, so the pods' priority counts",
                                  claim.name),
           .fix = "add it, as from kubectl get workloadpriorityclasses -o yaml",
           .is_contested = !claim.is_dumped && classes_in_use_.size() > 1});
    }
  }
  const auto report_missing = [&](const Reference& from, Diagnostics::Matters matters, const std::string& problem) {
    from.is_dumped ? diagnostics.Warn(from.place, problem + "; add it")
                   : diagnostics.Assume(from.place, matters, problem, "add it");
  };
  for (const auto& [flavor, topology] : topology_of_flavor_) {
    if (const auto found = topologies_.find(topology.name); found != topologies_.end()) {
      config_.flavors[flavor].topology = found->second;
    } else {
      report_missing(topology, RunsKueueJobs, "the Topology is not in the input, so the flavor goes without");
    }
  }
  for (std::size_t i = 0; i < config_.cluster_queues.size(); ++i) {
    for (const ResourceGroup& group : config_.cluster_queues[i].groups) {
      for (const FlavorQuotas& each : group) {
        if (!config_.flavors.try_emplace(each.flavor, ResourceFlavor{.name = each.flavor}).second) continue;
        report_missing(
            queues_[i], RunsKueueJobsOnUnlikeNodes,
            fmt::format("the ResourceFlavor {} is not in the input, so it stands for every node, though Kueue "
                        "would admit nothing without it",
                        each.flavor));
      }
    }
  }
  return config_.cluster_queues.empty() ? nullptr : std::make_shared<const KueueConfig>(std::move(config_));
}

}  // namespace fakefleet
