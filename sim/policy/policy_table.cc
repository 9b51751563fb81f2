#include "sim/policy/policy_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/core/nearest.h"
#include "sim/policies.h"
#include "sim/policy/disciplines/disciplines.h"
#include "sim/policy/disciplines/volcano/volcano.h"
#include "sim/policy/placements/extenders/extender_placement.h"
#include "sim/policy/placements/extenders/reporting.h"
#include "sim/policy/placements/packing/packing.h"
#include "sim/policy/placements/placements.h"
#include "sim/policy/quota/kueue/kueue.h"

namespace fakefleet {
namespace {

constexpr std::string_view kDefault = "kube-default";

using MakePlacement = std::unique_ptr<Placement> (*)(const PolicyContext&);

struct DisciplineRow {
  std::string_view name, summary;
  std::unique_ptr<Discipline> (*make)(const PolicyContext&, Placement&);
  MakePlacement make_own_placement = MakeKubePlacement;  // For when the policy names none.
};

struct PlacementRow {
  std::string_view name, summary;
  MakePlacement make;
};

// clang-format off
constexpr auto kDisciplines = std::to_array<DisciplineRow>({
    {kDefault, "kube-scheduler's queue: pod by pod, with backoff and preemption", MakeKubeDiscipline},
    {"gang", "Whole jobs or nothing, by priority and then arrival", MakeGangDiscipline},
    {"coscheduling", "Pods hold their nodes until their PodGroup is complete or times out", MakeCoscheduling},
    {"fifo", "By arrival; a job that does not fit holds up the rest", MakeFifo},
    {"first-fit", "By arrival, passing over jobs that do not fit", MakeFirstFit},
    {"smallest-first", "The fewest GPUs first, with preemption", MakeSmallestFirst},
    {"srtf", "The least remaining time first, with preemption", MakeSrtf},
    {"srsf", "The least remaining time times GPUs first, with preemption", MakeSrsf},
    {"las", "The least time run so far first, in three queues, with preemption", MakeLas},
    {"las-gpu", "As las, but by GPU time", MakeLasGpu},
    {"kueue", "Whole jobs are admitted against quotas, with borrowing and preemption", MakeKueue},
    {"volcano", "Volcano: gangs in queues that share the cluster by weight", MakeVolcano, MakeVolcanoPlacement},
    {"backfill", "In order, but a job may pass if its estimate shows that the first is not delayed", MakeBackfillDiscipline},
});

constexpr auto kPlacements = std::to_array<PlacementRow>({
    {kDefault, "kube-scheduler's scores, as configured", MakeKubePlacement},
    {"binpack", "The most allocated node, GPUs counted", MakeBinpackPlacement},
    {"spread", "The least allocated node, GPUs counted", MakeSpreadPlacement},
    {"topology", "The tightest node, rack or block that holds the whole job", MakeTopologyPlacement},
    {"random", "Any feasible node, and any card on it", MakeRandomPlacement},
    {"dot-product", "The smallest product of what is free and what the pod asks for", MakeDotProductPlacement},
    {"gpu-clustering", "A node whose pods ask for GPUs in the same way", MakeGpuClusteringPlacement},
    {"gpu-packing", "A shared card, else a used node, else the smallest idle node", MakeGpuPackingPlacement},
    {"best-fit", "The node with the least CPU and GPU left over", MakeBestFitPlacement},
    {"fgd", "The node and card where fragmentation grows least, for the pods of the input", MakeFgdPlacement},
});
// clang-format on

template <typename Row, std::size_t kRows>
const Row* Find(const std::array<Row, kRows>& table, std::string_view name) {
  const auto row = std::ranges::find(table, name, &Row::name);
  return row == table.end() ? nullptr : &*row;
}

std::vector<PolicyPart> List(const auto& table) {
  std::vector<PolicyPart> parts;
  parts.reserve(table.size());
  for (const auto& row : table) parts.push_back({row.name, row.summary});
  return parts;
}

void CheckIsKnown(std::string_view name, const SourceLine& source) {
  if (Find(kDisciplines, name) != nullptr || Find(kPlacements, name) != nullptr) return;
  std::vector<std::string_view> known;
  known.reserve(kDisciplines.size() + kPlacements.size());
  for (const DisciplineRow& row : kDisciplines) known.push_back(row.name);
  for (const PlacementRow& row : kPlacements) {
    if (row.name != kDefault) known.push_back(row.name);
  }
  const std::optional<std::string> nearest = Nearest(name, known);
  throw ScenarioError(source, fmt::format("policy: unknown policy \"{}\"; {}", name,
                                          nearest ? fmt::format("did you mean \"{}\"?", *nearest)
                                                  : fmt::format("use one of {}", fmt::join(known, ", "))));
}

// The placement is null if the name leaves it to the discipline.
std::pair<const DisciplineRow*, const PlacementRow*> Parse(std::string_view name, const SourceLine& source = {}) {
  const std::size_t plus = name.find('+');
  if (plus == std::string_view::npos) {
    CheckIsKnown(name, source);
    if (const DisciplineRow* discipline = Find(kDisciplines, name)) return {discipline, nullptr};
    return {Find(kDisciplines, kDefault), Find(kPlacements, name)};
  }
  const std::string_view left = name.substr(0, plus);
  const std::string_view right = name.substr(plus + 1);
  if (!left.empty() && !right.empty() && right.find('+') == std::string_view::npos) {
    CheckIsKnown(left, source);
    CheckIsKnown(right, source);
    for (const auto& [first, second] : {std::pair(left, right), std::pair(right, left)}) {
      const DisciplineRow* discipline = Find(kDisciplines, first);
      const PlacementRow* placement = Find(kPlacements, second);
      if (discipline != nullptr && placement != nullptr) return {discipline, placement};
    }
  }
  throw ScenarioError(
      source,
      fmt::format("policy: \"{}\" must join one discipline and one placement, as gang+topology does; 'fakefleet "
                  "policies' lists them",
                  name));
}

}  // namespace

std::vector<PolicyPart> Disciplines() { return List(kDisciplines); }
std::vector<PolicyPart> Placements() { return List(kPlacements); }

void CheckPolicyName(std::string_view name, const SourceLine& source) {
  if (!name.empty()) Parse(name, source);
}

std::string PolicyIdentity(std::string_view name) {
  const auto [discipline, placement] = Parse(name.empty() ? kDefault : name);
  const bool is_its_own = placement == nullptr || placement->make == discipline->make_own_placement;
  return is_its_own ? std::string(discipline->name) : fmt::format("{}+{}", discipline->name, placement->name);
}

Policy MakePolicy(std::string_view name, const PolicyContext& context) {
  if (name.empty()) name = kDefault;
  const auto [discipline, placement] = Parse(name, context.cluster.scenario().policy_source);
  Policy policy{.name = std::string(name),
                .placement = placement == nullptr ? discipline->make_own_placement(context) : placement->make(context)};
  ExtenderPlacement* extenders = nullptr;
  if (AsksExtenders(context, *policy.placement)) {
    auto asking = std::make_unique<ExtenderPlacement>(context, std::move(policy.placement));
    extenders = asking.get();
    policy.placement = std::move(asking);
  }
  policy.discipline = WithExtenderReports(context, extenders, discipline->make(context, *policy.placement));
  return policy;
}

}  // namespace fakefleet
