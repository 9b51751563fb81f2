#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "sim/explain/node_side/pool_edits.h"
#include "sim/run/engine.h"

namespace fakefleet {
namespace {

constexpr int kMostRuns = 8;

using Change = std::vector<const PoolEdit*>;

NodeGroup Changed(const Machine& machine, const Change& change) {
  Hardware hardware = machine.hardware();
  for (const PoolEdit* edit : change) edit->apply(hardware);
  NodeGroup group = machine.group();
  group.hardware = std::make_shared<const Hardware>(std::move(hardware));
  return group;
}

// A run is dear, so one machine is asked first: in the state that events have left it in, unless it gets a new layout.
bool IsPromising(const PodTemplate& pod, const Machine& machine, const NodeGroup& changed) {
  const Machine fresh(changed);
  MachineState state = machine.state();
  if (state.nvidia == Machine(machine.group()).state().nvidia) state.nvidia = fresh.state().nvidia;
  return Suits(pod, Machine(fresh, std::move(state)));
}

// The node of the last pod of that name, if that pod works.
std::optional<std::string> WhereItRuns(const Scenario& scenario, const RunOptions& options, std::string_view pod) {
  std::optional<std::string> node;
  NullRecorder nowhere;
  Engine engine(scenario, options, nowhere);
  Journal& journal = engine.context().journal;
  journal.Listen([&](const PodRecord& record) {
    if (journal.NameOf(record) != pod) return;
    const PodStatus status = journal.StatusOf(record);
    const bool has_run = status.phase == PodPhase::kRunning || status.phase == PodPhase::kSucceeded;
    node = has_run && status.reason.empty() ? std::optional(status.node) : std::nullopt;
  });
  engine.Run(scenario.until);
  engine.Finish();
  return node;
}

Suggestion Word(const std::string& pool, const Change& change, std::string node) {
  Suggestion suggestion{.kind = change.size() == 1 ? change.front()->kind : "combination", .node = std::move(node)};
  const std::string path = pool.find('.') == std::string::npos ? "pools." + pool : fmt::format("pools[{}]", pool);
  std::vector<std::string_view> words;
  for (const PoolEdit* edit : change) {
    words.emplace_back(edit->words);
    for (const std::string& setting : edit->settings)
      suggestion.settings.push_back(fmt::format("{}.{}", path, setting));
  }
  if (std::ranges::any_of(change, [](const PoolEdit* edit) { return edit->settings.empty(); })) {
    suggestion.settings.clear();
  }
  suggestion.change = fmt::format("in pool {}, {}", pool, fmt::join(words, ", and "));
  return suggestion;
}

class PoolSearch {
 public:
  PoolSearch(const Scenario& scenario, const RunOptions& options, std::string_view pod, const Trouble& trouble)
      : scenario_(scenario), options_(options), pod_(pod), trouble_(trouble) {}

  std::vector<Suggestion> Run() {
    for (const auto& machine : trouble_.machines) {
      if (machine->group().is_pool) Examine(*machine);
    }
    return std::move(proved_);
  }

 private:
  // Pairs of edits are tried only if no single one is enough.
  void Examine(const Machine& machine) {
    const std::vector<PoolEdit> edits = PoolEditsFor(trouble_, machine);
    for (const PoolEdit& edit : edits) Try(machine, {&edit});
    for (std::size_t i = 0; i < edits.size(); ++i) {
      for (std::size_t j = i + 1; j < edits.size() && !mended_.contains(machine.group().name); ++j) {
        if (edits[i].kind != edits[j].kind) Try(machine, {&edits[i], &edits[j]});
      }
    }
  }

  void Try(const Machine& machine, const Change& change) {
    const std::string& pool = machine.group().name;
    const std::pair idea(pool, change.front()->kind);
    if (runs_left_ == 0 || ideas_that_work_.contains(idea)) return;
    const NodeGroup group = Changed(machine, change);
    if (!IsPromising(*trouble_.pod, machine, group)) return;

    --runs_left_;
    Scenario changed = scenario_;
    for (NodeGroup& each : changed.node_groups) {
      if (each.is_pool && each.name == pool) each = group;
    }
    if (auto node = WhereItRuns(changed, options_, pod_)) {
      proved_.push_back(Word(pool, change, *std::move(node)));
      ideas_that_work_.insert(idea);
      mended_.insert(pool);
    }
  }

  const Scenario& scenario_;
  const RunOptions& options_;
  std::string_view pod_;
  const Trouble& trouble_;
  int runs_left_ = kMostRuns;
  std::set<std::pair<std::string, std::string>> ideas_that_work_;
  std::set<std::string> mended_;
  std::vector<Suggestion> proved_;
};

}  // namespace

std::vector<Suggestion> SuggestPoolChanges(const Scenario& scenario, const RunOptions& options, std::string_view pod,
                                           const Trouble& trouble) {
  return PoolSearch(scenario, options, pod, trouble).Run();
}

}  // namespace fakefleet
