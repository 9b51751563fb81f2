#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "models/core/nearest.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/scheduler/configuration.h"

namespace fakefleet {
namespace {

constexpr std::string_view kPreemption = "DefaultPreemption";
constexpr std::string_view kGates = "SchedulingGates";

// The default plugins that neither filter nor score in this model.
constexpr auto kOtherPlugins = std::to_array<std::string_view>(
    {kPreemption, kGates, "PrioritySort", "DefaultBinder", "NodeName", "DynamicResources"});

constexpr auto kPoints =
    std::to_array<std::string_view>({"multiPoint", "preEnqueue", "queueSort", "preFilter", "filter", "postFilter",
                                     "preScore", "score", "reserve", "permit", "preBind", "bind", "postBind"});

// The plugins whose filter, or score, fails without the step before it.
constexpr std::array kNeedPreFilter{Plugin::kNodePorts, Plugin::kNodeResourcesFit, Plugin::kPodTopologySpread,
                                    Plugin::kInterPodAffinity};
constexpr std::array kNeedPreScore{Plugin::kTaintToleration, Plugin::kPodTopologySpread, Plugin::kInterPodAffinity};

bool IsModelled(std::string_view name) { return std::ranges::find(kPluginNames, name) != kPluginNames.end(); }
// Coscheduling is modelled by the policy of that name.
bool IsKnown(std::string_view name) {
  return IsModelled(name) || name == "Coscheduling" || std::ranges::find(kOtherPlugins, name) != kOtherPlugins.end();
}

std::string UnknownPlugin(std::string_view name) {
  const auto nearest = Nearest(name, kPluginNames);
  return fmt::format("the scheduler plugin {} is not modelled and has no effect{}", name,
                     nearest ? fmt::format("; did you mean {}?", *nearest) : "");
}

// The `enabled` and `disabled` lists of one extension point.
struct PluginSet {
  std::map<std::string_view, std::int64_t, std::less<>> enabled;  // With their weights.
  std::set<std::string_view, std::less<>> disabled;

  // A plugin's weight here, or 0 if it does not run, given the same for the wider set that this one changes.
  [[nodiscard]] std::int64_t Apply(std::string_view name, std::int64_t inherited) const {
    if (const auto found = enabled.find(name); found != enabled.end()) return found->second;
    return disabled.contains("*") || disabled.contains(name) ? 0 : inherited;
  }
};

PluginSet ReadPluginSet(const Field& field) {
  field.DoubtKeysBut({"enabled", "disabled"});
  PluginSet set;
  for (const Field& item : field["enabled"].Items()) {
    item.DoubtKeysBut({"name", "weight"});
    const std::string_view name = RequiredText(item, "name", "NodeResourcesFit");
    if (name.empty()) continue;
    if (!IsKnown(name)) {
      Assume(item["name"], RunsKubeScheduler, UnknownPlugin(name),
             "remove it, or choose a --policy to stand in for it");
    }
    // An omitted weight is 1, not the plugin's default.
    if (!set.enabled.emplace(name, std::max(1, ReadInt32(item["weight"], 0).value_or(1))).second) {
      item["name"].Error(fmt::format("{} is enabled twice", name), "keep one of the two");
    }
  }
  std::vector<std::string_view> unknown;
  for (const Field& item : field["disabled"].Items()) {
    item.DoubtKeysBut({"name", "weight"});
    const std::string_view name = RequiredText(item, "name", "ImageLocality");
    if (!name.empty() && name != "*" && !IsKnown(name)) unknown.push_back(name);
    set.disabled.insert(name);
  }
  if (!unknown.empty()) {
    field["disabled"].Warn(
        fmt::format("disabling what kube-scheduler 1.34 does not have changes nothing: {}", fmt::join(unknown, ", ")));
  }
  return set;
}

class PluginSets {
 public:
  explicit PluginSets(const Field& field) {
    for (const std::string_view point : kPoints) sets_.emplace(point, ReadPluginSet(field[point]));
  }

  [[nodiscard]] bool Enables(std::string_view point, std::string_view name) const {
    return sets_.at(point).enabled.contains(name);
  }
  [[nodiscard]] std::int64_t Weight(std::string_view point, std::string_view name, std::int64_t by_default) const {
    return sets_.at(point).Apply(name, sets_.at("multiPoint").Apply(name, by_default));
  }
  [[nodiscard]] bool Runs(std::string_view point, std::string_view name) const { return Weight(point, name, 1) != 0; }

 private:
  std::map<std::string_view, PluginSet> sets_;
};

void RefuseRole(const Field& field, const PluginSets& sets, std::string_view point, std::string_view name) {
  if (!sets.Enables(point, name)) return;
  field[point]["enabled"].Error(fmt::format("{} is not a {} plugin", name, point),
                                "remove it, or enable it under multiPoint");
}

void WarnOfMissingStep(const Field& field, const PluginSets& sets, std::string_view step, Plugin plugin) {
  if (sets.Runs(step, Name(plugin))) return;
  field[step].Warn(
      fmt::format("{} is simulated whole, though on a cluster it would fail without its {} step", Name(plugin), step));
}

void WarnOfWhatIsNotModelled(const Field& field, const PluginSets& sets, const SchedulerProfile& profile) {
  for (const Plugin plugin : kNeedPreFilter) {
    if (profile.filters[plugin]) WarnOfMissingStep(field, sets, "preFilter", plugin);
  }
  for (const Plugin plugin : kNeedPreScore) {
    if (profile.weights[plugin] != 0) WarnOfMissingStep(field, sets, "preScore", plugin);
  }
  if (std::ranges::any_of(kPluginNames, [&](std::string_view name) { return sets.Enables("filter", name); })) {
    field["filter"].Warn("filters keep their default order, so a node that fails several may give another reason");
  }
  if (!sets.Runs("queueSort", "PrioritySort")) {
    field["queueSort"].Warn("PrioritySort is disabled, but no other order is modelled: pods still queue by priority");
  }
}

}  // namespace

void WarnIfUnknownPlugin(const Field& where, std::string_view name) {
  if (!IsKnown(name)) where.Warn(UnknownPlugin(name));
}

void ReadPlugins(const Field& field, SchedulerProfile& profile) {
  if (!field) return;
  field.DoubtKeysBut(kPoints);
  const PluginSets sets(field);
  for (std::size_t i = 0; i < kPluginCount; ++i) {
    const auto plugin = static_cast<Plugin>(i);
    const std::string_view name = Name(plugin);
    // By default every plugin runs in each role that it has.
    if (profile.filters[plugin]) {
      profile.filters[plugin] = sets.Runs("filter", name);
    } else {
      RefuseRole(field, sets, "filter", name);
    }
    if (profile.weights[plugin] != 0) {
      profile.weights[plugin] = sets.Weight("score", name, profile.weights[plugin]);
      constexpr std::int64_t kHeaviest = 1'000'000;  // The engine adds up scores in 32 bits.
      if (profile.weights[plugin] > kHeaviest) {
        field.Error(fmt::format("the weight of {} is above {}", name, kHeaviest), "scale the weights down");
      }
    } else if (plugin != Plugin::kVolumeBinding) {  // It has a score, which is off by default.
      RefuseRole(field, sets, "score", name);
    }
  }
  profile.preemption = sets.Runs("postFilter", kPreemption);
  profile.honor_scheduling_gates = sets.Runs("preEnqueue", kGates);
  WarnOfWhatIsNotModelled(field, sets, profile);
}

}  // namespace fakefleet
