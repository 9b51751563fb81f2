#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "models/core/nearest.h"
#include "sim/policies.h"
#include "sim/policy/disciplines/disciplines.h"
#include "sim/policy/placements/placements.h"
#include "sim/policy/quota/kueue/kueue.h"

namespace fakefleet {
namespace {

constexpr std::string_view kDefault = "kube-default";

using MakePlacement = std::unique_ptr<Placement> (*)(const PolicyContext&);

struct QuotaRow {
  std::string_view name, summary;
  MakeQuotaSystem make;
};

struct DisciplineRow {
  std::string_view name, summary;
  MakeDiscipline make;
  MakePlacement make_own_placement = MakeKubePlacement;  // For when the policy names none.
};

struct PlacementRow {
  std::string_view name, summary;
  MakePlacement make;
};

// clang-format off
constexpr auto kQuotaSystems = std::to_array<QuotaRow>({
    {"kueue", "Whole jobs are admitted against quotas, with borrowing and preemption", NewQuotaSystem<kueue::Kueue>},
});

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

[[noreturn]] void RefuseUnknown(std::string_view name, const SourceLine& source) {
  std::vector<std::string_view> known;
  for (const auto& parts : {QuotaSystems(), Disciplines(), Placements()}) {
    for (const PolicyPart& part : parts) {
      if (std::ranges::count(known, part.name) == 0) known.push_back(part.name);
    }
  }
  const std::optional<std::string> nearest = Nearest(name, known);
  throw ScenarioError(source, fmt::format("policy: unknown policy \"{}\"; {}", name,
                                          nearest ? fmt::format("did you mean \"{}\"?", *nearest)
                                                  : fmt::format("use one of {}", fmt::join(known, ", "))));
}

// Null stands for a part that is not named. There is a quota system or a discipline.
struct Parts {
  const QuotaRow* quota_system = nullptr;
  const DisciplineRow* discipline = nullptr;
  const PlacementRow* placement = nullptr;

  [[nodiscard]] MakePlacement OwnPlacement() const {
    return discipline != nullptr ? discipline->make_own_placement : MakeKubePlacement;
  }
};

Parts Parse(std::string_view name, const SourceLine& source = {}) {
  if (name.empty()) name = kDefault;
  Parts parts;
  int defaults = 0;
  bool is_valid = true;
  const auto take = [&](const auto*& slot, const auto* row) {
    if (row != nullptr) is_valid &= std::exchange(slot, row) == nullptr;
    return row != nullptr;
  };
  for (const auto& letters : std::views::split(name, '+')) {
    const std::string_view part(letters.begin(), letters.end());
    if (part.empty()) {
      is_valid = false;
    } else if (part == kDefault) {
      ++defaults;
    } else if (!take(parts.quota_system, Find(kQuotaSystems, part)) &&
               !take(parts.discipline, Find(kDisciplines, part)) && !take(parts.placement, Find(kPlacements, part))) {
      RefuseUnknown(part, source);
    }
  }
  // kube-default is both a discipline and a placement. Beside a quota system alone, it is the placement.
  if (parts.quota_system == nullptr && parts.discipline == nullptr) {
    parts.discipline = Find(kDisciplines, kDefault);
    --defaults;
  }
  if (parts.placement == nullptr && defaults-- > 0) parts.placement = Find(kPlacements, kDefault);
  for (; defaults > 0; --defaults) take(parts.discipline, Find(kDisciplines, kDefault));
  if (is_valid) return parts;
  throw ScenarioError(source,
                      fmt::format("policy: \"{}\" must join one discipline and one placement, as gang+topology does{}; "
                                  "'fakefleet policies' lists them",
                                  name, parts.quota_system != nullptr ? ", behind one quota system" : ""));
}

void AddExtenders(const PolicyContext& context, Policy& policy) {
  if (context.extender_client == nullptr) {
    policy.warning =
        "the scheduler's extenders were not contacted, so pods were placed without them; to let run or explain "
        "contact them, add --contact-extenders";
  } else if (!policy.placement->UsesKubeScores()) {
    policy.warning = "the scheduler's extenders were not contacted: only the placement kube-default asks them";
  } else {
    policy.placement = MakeExtenderPlacement(context, std::move(policy.placement));
  }
}

}  // namespace

std::vector<PolicyPart> QuotaSystems() { return List(kQuotaSystems); }
std::vector<PolicyPart> Disciplines() { return List(kDisciplines); }
std::vector<PolicyPart> Placements() { return List(kPlacements); }

void CheckPolicyName(std::string_view name, const SourceLine& source) { Parse(name, source); }

std::string QuotaPrefix(std::string_view name) {
  const Parts parts = Parse(name);
  return parts.quota_system != nullptr && parts.discipline != nullptr ? fmt::format("{}+", parts.quota_system->name)
                                                                      : "";
}

std::string PolicyIdentity(std::string_view name) {
  const Parts parts = Parse(name);
  const auto [quota_system, discipline, placement] = parts;
  std::string identity = QuotaPrefix(name);
  if (discipline != nullptr) {
    identity.append(discipline->name);
  } else if (quota_system != nullptr) {
    identity = quota_system->name;
  }
  if (placement == nullptr) return identity;
  if (placement->make != parts.OwnPlacement() || (quota_system != nullptr && identity.ends_with(kDefault)))
    identity.append("+").append(placement->name);
  return identity;
}

Policy MakePolicy(std::string_view name, const PolicyContext& context) {
  const Parts parts = Parse(name, context.cluster.scenario().policy_source);
  const auto [quota_system, discipline, placement] = parts;
  Policy policy{.name = std::string(name.empty() ? kDefault : name),
                .placement = (placement != nullptr ? placement->make : parts.OwnPlacement())(context)};
  if (context.cluster.scenario().extenders) AddExtenders(context, policy);
  if (quota_system != nullptr) {
    policy.discipline =
        MakeGate(context, *policy.placement, quota_system->make, discipline != nullptr ? discipline->make : nullptr);
  } else if (discipline != nullptr) {
    policy.discipline = discipline->make(context, *policy.placement);
  }
  return policy;
}

}  // namespace fakefleet
