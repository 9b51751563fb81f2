#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/volcano/volcano.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::int64_t kMostWeight = 100'000;

using ScoreWeight = std::int64_t VolcanoScores::*;
constexpr auto kNodeOrderWeights = std::to_array<std::pair<std::string_view, ScoreWeight>>({
    {"leastrequested.weight", &VolcanoScores::least_requested},
    {"mostrequested.weight", &VolcanoScores::most_requested},
    {"balancedresource.weight", &VolcanoScores::balanced},
    {"nodeaffinity.weight", &VolcanoScores::node_affinity},
    {"podaffinity.weight", &VolcanoScores::pod_affinity},
    {"tainttoleration.weight", &VolcanoScores::taint_toleration},
    {"imagelocality.weight", &VolcanoScores::image_locality},
    {"podtopologyspread.weight", &VolcanoScores::topology_spread},
});

std::vector<std::string> SplitAtCommas(std::string_view text) {
  constexpr std::string_view kSeparators = ", \t\n";
  std::vector<std::string> words;
  for (std::size_t start = text.find_first_not_of(kSeparators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(kSeparators, start);
    words.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(kSeparators, end);
  }
  return words;
}

// A plugin's entry. It remembers what was asked of it, to warn of the rest.
class PluginEntry {
 public:
  explicit PluginEntry(const Field& entry) : entry_(entry) {}

  bool Enables(std::string_view hook) {
    asked_.emplace(hook);
    return entry_[hook].Boolean().value_or(true);
  }
  Field Argument(std::string_view key) {
    asked_.emplace(key);
    return entry_["arguments"][key];
  }
  std::int64_t Weight(std::string_view key, std::int64_t otherwise = 1) {
    return Argument(key).Integer(0, kMostWeight).value_or(otherwise);
  }
  void WarnOfTheRest(std::string_view plugin) const {
    for (const Field& map : {entry_, entry_["arguments"]}) {
      for (const Field& setting : map.Entries()) {
        if (asked_.contains(setting.Key())) continue;
        setting.Warn(fmt::format("{} of Volcano's {} plugin is not modelled", Quote(setting.Key()), plugin));
      }
    }
  }

 private:
  Field entry_;
  std::set<std::string, std::less<>> asked_{"name", "arguments"};
};

void ReadActions(const Field& field, VolcanoScheduler& scheduler) {
  const std::vector<std::string> actions = SplitAtCommas(TextOrEmpty(field));
  const std::set<std::string> stated(actions.begin(), actions.end());
  scheduler.enqueue = stated.contains("enqueue");
  scheduler.preempt = stated.contains("preempt");
  scheduler.reclaim = stated.contains("reclaim");
  if (field && !stated.contains("allocate")) field.Error("lacks allocate, so no job would start", "add allocate");
  const std::set<std::string> modelled{"enqueue", "allocate", "backfill", "preempt", "reclaim"};
  for (const std::string& action : stated) {
    if (!modelled.contains(action)) field.Warn(fmt::format("Volcano's action {} is not modelled", Quote(action)));
  }
}

void ReadBinpack(PluginEntry& plugin, VolcanoScores& scores) {
  scores.binpack = plugin.Weight("binpack.weight");
  if (!plugin.Enables("enableNodeOrder")) scores.binpack = 0;
  scores.binpack_resources = {{"cpu", plugin.Weight("binpack.cpu")}, {"memory", plugin.Weight("binpack.memory")}};
  for (const std::string& name : SplitAtCommas(TextOrEmpty(plugin.Argument("binpack.resources")))) {
    scores.binpack_resources.push_back({name, plugin.Weight("binpack.resources." + name)});
  }
}

void ReadNodeOrder(PluginEntry& plugin, VolcanoScores& scores) {
  const VolcanoScores stock;
  for (const auto& [key, weight] : kNodeOrderWeights) {
    const std::int64_t stated = plugin.Weight(key, stock.*weight);
    scores.*weight = plugin.Enables("enableNodeOrder") ? stated : 0;
  }
}

// Returns whether the plugin is modelled.
bool ReadPlugin(std::string_view name, PluginEntry& plugin, VolcanoScheduler& scheduler) {
  const auto orders_by = [&](JobOrder order) {
    if (plugin.Enables("enableJobOrder") && std::ranges::count(scheduler.job_order, order) == 0) {
      scheduler.job_order.push_back(order);
    }
  };
  if (name == "priority") {
    orders_by(JobOrder::kPriority);
    scheduler.priority_limits_preempt = plugin.Enables("enablePreemptable");
  } else if (name == "gang") {
    orders_by(JobOrder::kGang);
    scheduler.gang_limits_preempt = plugin.Enables("enablePreemptable");
    scheduler.gang_limits_reclaim = plugin.Enables("enableReclaimable");
  } else if (name == "drf") {
    orders_by(JobOrder::kDrf);
    scheduler.drf_limits_preempt = plugin.Enables("enablePreemptable");
  } else if (name == "proportion") {
    scheduler.proportion = true;
  } else if (name == "conformance") {
    scheduler.conformance = true;
  } else if (name == "pdb") {
    for (const char* hook : {"enablePreemptable", "enableReclaimable"}) plugin.Enables(hook);  // See ReadBudgetSay.
  } else if (name == "binpack") {
    ReadBinpack(plugin, scheduler.scores);
  } else if (name == "nodeorder") {
    ReadNodeOrder(plugin, scheduler.scores);
  } else {
    return name == "predicates";
  }
  return true;
}

// The first tier that leaves any victims decides. `choosers` are the other plugins that have this hook.
BudgetSay ReadBudgetSay(const Field& tiers, std::string_view hook, const std::set<std::string_view>& choosers) {
  BudgetSay say = BudgetSay::kNone;
  for (const Field& tier : tiers.Items()) {
    bool has_pdb = false, has_chooser = false;
    for (const Field& entry : tier["plugins"].Items()) {
      const std::string_view name = QuietText(entry["name"]);
      if ((name != "pdb" && !choosers.contains(name)) || !entry[hook].Boolean().value_or(true)) continue;
      (name == "pdb" ? has_pdb : has_chooser) = true;
    }
    if (has_pdb) {
      say = BudgetSay::kVeto;
    } else if (has_chooser) {
      return say == BudgetSay::kVeto ? BudgetSay::kFirstChoice : BudgetSay::kNone;
    }
  }
  return say;
}

void ReadTiers(const Field& tiers, VolcanoScheduler& scheduler) {
  std::set<std::string_view> names;
  for (const Field& tier : tiers.Items()) {
    tier.DoubtKeysBut({"plugins"});
    const bool priority_decided = scheduler.priority_limits_preempt;
    const bool drf_decided = scheduler.drf_limits_preempt;
    for (const Field& entry : tier["plugins"].Items()) {
      const std::string_view name = RequiredText(entry, "name", "gang");
      if (name.empty()) continue;
      names.insert(name);
      if (PluginEntry plugin(entry); ReadPlugin(name, plugin, scheduler)) {
        plugin.WarnOfTheRest(name);
      } else {
        const std::string problem = fmt::format("Volcano's plugin {} is not modelled, and has no effect", Quote(name));
        // Every stock configuration has overcommit, which only holds back jobs that could not start anyway.
        name == "overcommit" ? entry["name"].Warn(problem)
                             : entry.diagnostics().Assume(entry["name"].Locate(), RunsVolcano, problem, "remove it");
      }
    }
    // The first tier that chooses victims is the last to be asked.
    if (priority_decided && !drf_decided) scheduler.drf_limits_preempt = false;
    if (drf_decided && !priority_decided) scheduler.priority_limits_preempt = false;
  }
  scheduler.budgets_in_preempt = ReadBudgetSay(tiers, "enablePreemptable", {"priority", "gang", "conformance", "drf"});
  scheduler.budgets_in_reclaim = ReadBudgetSay(tiers, "enableReclaimable", {"gang", "conformance", "proportion"});
  if (names.contains("pdb") && scheduler.budgets_in_preempt == BudgetSay::kNone &&
      scheduler.budgets_in_reclaim == BudgetSay::kNone) {
    tiers.Warn("Volcano's pdb plugin protects no pod unless it is in the first tier that chooses victims");
  }
  if (!names.contains("gang")) tiers.Warn("Volcano without its gang plugin is not modelled: jobs still start as gangs");
  if (!names.contains("predicates")) {
    tiers.Warn("Volcano without its predicates plugin is not modelled: kube-scheduler's filters still apply");
  }
  if (scheduler.reclaim && !scheduler.proportion) {
    tiers.Warn("Volcano's reclaim is modelled only with the proportion plugin, so nothing is reclaimed");
  }
}

VolcanoScheduler WithoutPlugins() {
  VolcanoScheduler scheduler{
      .proportion = false, .conformance = false, .priority_limits_preempt = false, .gang_limits_reclaim = false};
  scheduler.job_order.clear();
  scheduler.scores.binpack = 0;
  for (const auto& [key, weight] : kNodeOrderWeights) scheduler.scores.*weight = 0;
  return scheduler;
}

}  // namespace

std::optional<Field> FindVolcanoConf(const Field& config_map) {
  if (!config_map["data"].IsMap()) return std::nullopt;
  const Field entry = config_map["data"]["volcano-scheduler.conf"];
  return entry ? std::optional(entry) : std::nullopt;
}

VolcanoScheduler ReadVolcanoConf(const Field& entry) {
  const std::optional<Document> document = entry.Embedded();
  if (!document) return {};
  const Field file(*document, entry.diagnostics());
  file.DoubtKeysBut({"actions", "tiers", "configurations", "metrics"});
  for (const std::string_view key : {"configurations", "metrics"}) {
    if (file[key]) file[key].Warn(fmt::format("the {} of Volcano's scheduler are not modelled", key));
  }
  VolcanoScheduler scheduler = WithoutPlugins();
  ReadActions(file.Required("actions", "\"enqueue, allocate, backfill\""), scheduler);
  ReadTiers(file["tiers"], scheduler);
  return scheduler;
}

}  // namespace fakefleet
