#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "fake_devices/vendor.h"
#include "sim/explain/node_side/causes.h"

namespace fakefleet {
namespace {

constexpr int kMostRuns = 8;

using Change = std::vector<const PoolEdit*>;
using Edits = std::vector<PoolEdit>;
using Words = std::vector<std::string>;

void EditNfd(const NfdConfig& now, Edits& edits) {
  const Words own_classes{"03", "0b40", "12"};  // What a pool's `nfd` means when it states none.
  for (const Words& classes : {now.class_whitelist, NfdConfig{}.class_whitelist}) {
    for (const Words& fields : std::vector<Words>{
             now.label_fields, {"vendor"}, {"class", "vendor"}, {"vendor", "device"}, {"class", "vendor", "device"}}) {
      const std::string classes_text = fmt::format(R"(["{}"])", fmt::join(classes, R"(", ")"));
      const std::string fields_text = fmt::format("[{}]", fmt::join(fields, ", "));
      Words changed;
      if (fields != now.label_fields) changed.push_back("nfd.deviceLabelFields to " + fields_text);
      if (classes != now.class_whitelist) changed.push_back("nfd.deviceClassWhitelist to " + classes_text);
      if (changed.empty()) continue;
      Words settings{"nfd.deviceLabelFields=" + fields_text};
      if (classes != own_classes) settings.push_back("nfd.deviceClassWhitelist=" + classes_text);
      edits.push_back(
          {"nfd", fmt::format("set {}", fmt::join(changed, " and ")), settings, [classes, fields](Hardware& hardware) {
             hardware.nfd.class_whitelist = classes;
             hardware.nfd.label_fields = fields;
           }});
    }
  }
}

void EditTopologyPolicy(TopologyPolicy now, Edits& edits) {
  for (const TopologyPolicy policy : {TopologyPolicy::kRestricted, TopologyPolicy::kBestEffort}) {
    if (policy >= now) continue;
    const std::string name = policy == TopologyPolicy::kRestricted ? "restricted" : "best-effort";
    edits.push_back({"topology-policy",
                     "set kubelet.topologyManagerPolicy to " + name,
                     {"kubelet.topologyManagerPolicy=" + name},
                     [policy](Hardware& hardware) { hardware.kubelet.topology_policy = policy; }});
  }
}

// The edits that bear on what the machine denies the pod.
std::vector<PoolEdit> PoolEditsFor(const NodeProblem& problem, const Machine& machine) {
  const PodTemplate& pod = *problem.pod;
  const Hardware& hardware = machine.hardware();
  const bool suits = Suits(pod, machine);
  Edits edits;
  // Alignment also depends on what other pods hold, so it can fail on a machine that suits the pod.
  if (!suits || problem.reason == "TopologyAffinityError") EditTopologyPolicy(hardware.kubelet.topology_policy, edits);
  if (suits) return edits;
  EditNfd(hardware.nfd, edits);
  for (const Vendor* vendor : Vendors()) vendor->AddEdits(machine, pod, MissedDeviceLabels(pod, machine), edits);
  return edits;
}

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
  return Suits(pod, Machine(fresh, fresh.StateAfterEventsOf(machine)));
}

Suggestion Word(const std::string& pool, const Change& change) {
  Suggestion suggestion{.kind = change.size() == 1 ? change.front()->kind : "combination"};
  const std::string path = SettingPath("pools", pool);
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
  PoolSearch(const WhatIf& what_if, const NodeProblem& problem) : what_if_(what_if), problem_(problem) {}

  std::vector<Suggestion> Run() {
    for (const auto& machine : problem_.machines) {
      if (machine->group().is_pool) Examine(*machine);
    }
    return std::move(proved_);
  }

 private:
  // Pairs of edits are tried only if no single one is enough.
  void Examine(const Machine& machine) {
    const std::vector<PoolEdit> edits = PoolEditsFor(problem_, machine);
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
    if (!IsPromising(*problem_.pod, machine, group)) return;

    --runs_left_;
    const auto edit = [&](Scenario& scenario) {
      for (NodeGroup& each : scenario.node_groups) {
        if (each.is_pool && each.name == pool) each = group;
      }
    };
    if (auto suggestion = what_if_.Try({Word(pool, change), edit})) {
      proved_.push_back(*std::move(suggestion));
      ideas_that_work_.insert(idea);
      mended_.insert(pool);
    }
  }

  const WhatIf& what_if_;
  const NodeProblem& problem_;
  int runs_left_ = kMostRuns;
  std::set<std::pair<std::string, std::string>> ideas_that_work_;
  std::set<std::string> mended_;
  std::vector<Suggestion> proved_;
};

}  // namespace

std::vector<Suggestion> SuggestPoolChanges(const WhatIf& what_if, const NodeProblem& problem) {
  return PoolSearch(what_if, problem).Run();
}

}  // namespace fakefleet
