#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/kube/pods/constraints.h"
#include "scenarios/kube/scheduler/configuration.h"

namespace fakefleet {
namespace {

// An omitted or zero weight is 1.
WeightedResource ReadWeightedResource(const Field& item) {
  item.DoubtKeysBut({"name", "weight"});
  return {.name = std::string(RequiredText(item, "name", kNvidiaGpu)),
          .weight = std::max(1, ReadInt32(item["weight"], 0, 100).value_or(1))};
}

std::vector<ShapePoint> ReadShape(const Field& field) {
  field.DoubtKeysBut({"shape"});
  std::vector<ShapePoint> shape;
  for (const Field& item : field["shape"].Items()) {
    item.DoubtKeysBut({"utilization", "score"});
    const ShapePoint point{.utilization = item["utilization"].Integer(0, 100).value_or(0),
                           .score = item["score"].Integer(0, 10).value_or(0)};
    if (!shape.empty() && point.utilization <= shape.back().utilization) {
      item["utilization"].Error("must be greater than that of the point before", "list the points in rising order");
    }
    shape.push_back(point);
  }
  if (shape.empty()) {
    field["shape"].Error("needs at least one point",
                         "write, for example, [{utilization: 0, score: 0}, {utilization: 100, score: 10}]");
  }
  return shape;
}

void ReadScoringStrategy(const Field& field, SchedulerProfile& profile) {
  if (!field) return;
  field.DoubtKeysBut({"type", "resources", "requestedToCapacityRatio"});
  const auto type =
      field.Required("type", "MostAllocated").Choice({"LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"});
  profile.strategy = static_cast<ScoringStrategy>(type.value_or(0));
  const std::vector<Field> resources = field["resources"].Items();
  if (!resources.empty()) profile.scored_resources.clear();
  for (const Field& item : resources) profile.scored_resources.push_back(ReadWeightedResource(item));
  const Field ratio = field["requestedToCapacityRatio"];
  if (profile.strategy == ScoringStrategy::kRequestedToCapacityRatio) {
    profile.shape = ReadShape(ratio);
  } else if (ratio && type) {
    ratio.Warn("requestedToCapacityRatio has no effect unless the type is RequestedToCapacityRatio");
  }
}

void ReadFitArgs(const Field& args, SchedulerProfile& profile) {
  args.DoubtKeysBut({"apiVersion", "kind", "scoringStrategy", "ignoredResources", "ignoredResourceGroups"});
  ReadScoringStrategy(args["scoringStrategy"], profile);
  for (const Field& item : args["ignoredResources"].Items()) {
    profile.ignored_resources.emplace_back(OptionalName(item, NameForm::kQualified));
  }
  for (const Field& item : args["ignoredResourceGroups"].Items()) {
    const std::string_view group = OptionalName(item, NameForm::kQualified);
    if (group.find('/') != std::string_view::npos) {
      item.Error("a resource group cannot contain '/'", "write only the part before it, as in nvidia.com");
    }
    profile.ignored_resource_groups.emplace_back(group);
  }
}

void ReadBalancedArgs(const Field& args, SchedulerProfile& profile) {
  args.DoubtKeysBut({"apiVersion", "kind", "resources"});
  std::vector<std::string> names;
  for (const Field& item : args["resources"].Items()) {
    WeightedResource resource = ReadWeightedResource(item);
    if (resource.weight != 1) item["weight"].Error("this plugin does not weigh resources", "write 1, or remove it");
    if (std::ranges::find(names, resource.name) != names.end()) {
      item["name"].Error(fmt::format("{} is listed twice", resource.name), "keep one of the two");
    }
    names.push_back(std::move(resource.name));
  }
  if (!names.empty()) profile.balanced_resources = std::move(names);
}

void ReadNodeAffinityArgs(const Field& args, SchedulerProfile& profile) {
  args.DoubtKeysBut({"apiVersion", "kind", "addedAffinity"});
  profile.added_affinity = ReadNodeAffinity(args["addedAffinity"]);
}

void ReadPodAffinityArgs(const Field& args, SchedulerProfile& profile) {
  args.DoubtKeysBut({"apiVersion", "kind", "hardPodAffinityWeight", "ignorePreferredTermsOfExistingPods"});
  if (const auto weight = args["hardPodAffinityWeight"].Integer(0, 100)) profile.hard_pod_affinity_weight = *weight;
  profile.ignore_preferred_terms_of_existing_pods =
      args["ignorePreferredTermsOfExistingPods"].Boolean().value_or(false);
}

void ReadSpreadArgs(const Field& args, SchedulerProfile& profile) {
  args.DoubtKeysBut({"apiVersion", "kind", "defaultConstraints", "defaultingType"});
  const Field list = args["defaultConstraints"];
  std::vector<SpreadConstraint> constraints = ReadSpreadConstraints(list);
  for (const Field& item : list.Items()) {
    if (const Field selector = item["labelSelector"]) {
      selector.Error("a default constraint takes its selector from each pod's owners and Services", "remove it");
    }
  }
  if (StatedChoice(args["defaultingType"], {"System", "List"}) == 1U) {
    profile.default_spread = std::move(constraints);
  } else if (!constraints.empty()) {
    args["defaultingType"].Error("must be List when there are defaultConstraints", "write defaultingType: List");
  }
}

void ReadPreemptionArgs(const Field& args, SchedulerProfile& profile) {
  args.DoubtKeysBut({"apiVersion", "kind", "minCandidateNodesPercentage", "minCandidateNodesAbsolute"});
  std::int32_t& percentage = profile.min_candidate_nodes_percentage;
  std::int32_t& absolute = profile.min_candidate_nodes_absolute;
  percentage = ReadInt32(args["minCandidateNodesPercentage"], 0, 100).value_or(percentage);
  absolute = ReadInt32(args["minCandidateNodesAbsolute"], 0).value_or(absolute);
  if (percentage == 0 && absolute == 0) {
    args["minCandidateNodesPercentage"].Error("cannot be 0 when minCandidateNodesAbsolute is", "raise one of them");
  }
}

void ReadCoschedulingArgs(const Field& args, SchedulerProfile& profile) {
  if (const auto wait = ReadInt32(args["permitWaitingTimeSeconds"], 0); wait > 0) {
    profile.permit_wait = std::chrono::seconds{*wait};
  }
  for (const auto& [key, usual] : {std::pair("podGroupBackoffSeconds", 0), std::pair("podGroupRejectPercentage", 10)}) {
    if (ReadInt32(args[key], 0).value_or(usual) == usual) continue;
    Assume(args[key], RunsKubeScheduler, fmt::format("Coscheduling's {} is not modelled, and stays {}", key, usual),
           "remove it");
  }
}

struct ArgsReader {
  std::string_view plugin;
  void (*read)(const Field& args, SchedulerProfile& profile);
};

constexpr auto kArgsReaders = std::to_array<ArgsReader>({
    {Name(Plugin::kNodeResourcesFit), ReadFitArgs},
    {Name(Plugin::kBalancedAllocation), ReadBalancedArgs},
    {Name(Plugin::kNodeAffinity), ReadNodeAffinityArgs},
    {Name(Plugin::kInterPodAffinity), ReadPodAffinityArgs},
    {Name(Plugin::kPodTopologySpread), ReadSpreadArgs},
    {"DefaultPreemption", ReadPreemptionArgs},
    {"Coscheduling", ReadCoschedulingArgs},
});

}  // namespace

void ReadPluginConfig(const Field& field, SchedulerProfile& profile) {
  std::set<std::string_view> configured;
  for (const Field& item : field.Items()) {
    item.DoubtKeysBut({"name", "args"});
    const std::string_view name = RequiredText(item, "name", "NodeResourcesFit");
    if (name.empty()) continue;
    if (!configured.insert(name).second) {
      item["name"].Error(fmt::format("{} is configured twice", name), "merge the two entries");
    }
    WarnIfUnknownPlugin(item["name"], name);
    for (const ArgsReader& reader : kArgsReaders) {
      if (reader.plugin == name) reader.read(item["args"], profile);
    }
  }
}

}  // namespace fakefleet
