#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "fake_devices/machine.h"
#include "models/core/ascii.h"
#include "models/scenario/limits.h"
#include "scenarios/hardware/nvidia.h"
#include "scenarios/hardware/nvidia_config.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/scenario/spec.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

using Action = decltype(NodeEvent::action);
using Groups = std::vector<const NodeGroup*>;

constexpr std::int64_t kLargestXid = 999;

const NvidiaGpus* NvidiaOf(const NodeGroup& group) {
  return group.hardware && group.hardware->nvidia ? &*group.hardware->nvidia : nullptr;
}

std::int32_t CardsOf(const NodeGroup& group) {
  if (const NvidiaGpus* const gpus = NvidiaOf(group)) return gpus->count;
  const Machine machine(group);
  const std::optional<NvidiaGpus>& inferred = machine.hardware().nvidia;
  return inferred ? inferred->count : 0;
}

void RequireNvidia(const Field& action, const Groups& targets) {
  const auto lacking =
      std::ranges::find_if(targets, [](const NodeGroup* group) { return NvidiaOf(*group) == nullptr; });
  if (lacking == targets.end()) return;
  const std::string& name = (*lacking)->name;
  if ((*lacking)->is_pool) {
    action.Error(fmt::format("the pool {} has no `nvidia`", name), "add it, or name other nodes");
  } else {
    action.Error(fmt::format("{} is a Node object, which offers what its status says", name),
                 fmt::format("add a pool with `like: {}`, and name that", name));
  }
}

Action ReadXid(const Field& xid, const Groups& targets) {
  xid.RefuseKeysBut({"gpu", "code"});
  std::int64_t last_gpu = kMaxInt32;
  for (const NodeGroup* const group : targets) {
    const std::int32_t cards = CardsOf(*group);
    if (cards == 0) {
      xid.Error(fmt::format("{} has no NVIDIA cards that a plugin watches", group->name),
                "name other nodes, or give the pool `nvidia`");
      break;
    }
    last_gpu = std::min<std::int64_t>(last_gpu, cards - 1);
  }
  return XidEvent{.gpu = ReadInt32(xid.Required("gpu", "0"), 0, last_gpu).value_or(0),
                  .code = ReadInt32(xid.Required("code", "79"), 1, kLargestXid).value_or(0)};
}

Action ReadMigChange(const Field& config, const Groups& targets) {
  RequireNvidia(config, targets);
  MigConfig change = ReadMigConfig(config);
  for (const NodeGroup* const group : targets) {
    const NvidiaGpus* const gpus = NvidiaOf(*group);
    if (change.entries && gpus != nullptr && AssumeSubsystem(config, *change.entries, *gpus)) break;
  }
  return change;
}

Action ReadLabelChange(const Field& labels, const Groups& /*targets*/) {
  LabelEvent event;
  for (const Field& entry : labels.Entries()) {
    CheckForm(entry, entry.Key(), NameForm::kQualified);
    if (entry.Key() == kHostnameLabel) entry.Error("a node keeps its name as this label", "remove it");
    std::optional<std::string>& value = event.labels[std::string(entry.Key())];
    if (entry) value = OptionalName(entry, NameForm::kLabelValue);
  }
  if (labels.IsMap() && event.labels.empty()) labels.Error("names no label", "write it as in label: {team: vision}");
  return event;
}

// As `kubectl taint` takes it: KEY[=VALUE]:EFFECT adds a taint, and KEY[:EFFECT]- removes it.
void ReadTaintChange(const Field& field, TaintChanges& changes) {
  std::string_view text = field.IsText() ? TextOrEmpty(field) : "";
  const bool removes = text.ends_with('-');
  text.remove_suffix(removes ? 1 : 0);
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::size_t equals = std::min(text.find('='), colon);
  const std::string key(text.substr(0, equals));
  const std::string value(equals == colon ? "" : text.substr(equals + 1, colon - equals - 1));
  bool has_effect = false;
  for (const TaintEffect effect : {TaintEffect::kNoSchedule, TaintEffect::kPreferNoSchedule, TaintEffect::kNoExecute}) {
    if (colon == text.size() ? !removes : text.substr(colon + 1) != Name(effect)) continue;
    has_effect = true;
    changes[{key, effect}] = removes ? std::nullopt : std::optional(value);
  }
  if (!has_effect) {
    field.Error("is not a taint as kubectl takes it",
                "write KEY=VALUE:EFFECT to add one, or KEY- to remove one; EFFECT is NoSchedule, PreferNoSchedule or "
                "NoExecute");
  } else if (CheckForm(field, key, NameForm::kQualified)) {
    CheckForm(field, value, NameForm::kLabelValue);
  }
}

Action ReadTaintEvent(const Field& taints, const Groups& /*targets*/) {
  TaintEvent event;
  const bool are_several = taints.IsList() && !taints.Items().empty();
  for (const Field& taint : are_several ? taints.Items() : std::vector{taints}) ReadTaintChange(taint, event.taints);
  return event;
}

// A time, `true` for ever, or `false` for no time.
Duration ReadLength(const Field& field) {
  const std::string_view text = field.Scalar().value_or("");
  if (text == "true" || text == "false") return text == "true" ? kForever : Duration{};
  return field.Time().value_or(Duration{});
}

Action ReadFailure(const Field& length, const Groups& /*targets*/) { return FailEvent{ReadLength(length)}; }
Action ReadCordon(const Field& length, const Groups& /*targets*/) { return CordonEvent{ReadLength(length)}; }
Action ReadDrain(const Field& each, const Groups& /*targets*/) {
  return DrainEvent{.each = each.Time().value_or(Duration{})};
}
Action ReadScale(const Field& count, const Groups& /*targets*/) {
  return ScaleEvent{static_cast<std::uint32_t>(count.Integer(0, kMostNodes).value_or(0))};
}

struct ActionKind {
  std::string_view key;
  Action (*read)(const Field& field, const Groups& targets);
};

constexpr auto kActions = std::to_array<ActionKind>({
    {.key = "xid", .read = ReadXid},
    {.key = "migConfig", .read = ReadMigChange},
    {.key = "label", .read = ReadLabelChange},
    {.key = "taint", .read = ReadTaintEvent},
    {.key = "fail", .read = ReadFailure},
    {.key = "cordon", .read = ReadCordon},
    {.key = "drain", .read = ReadDrain},
    {.key = "scale", .read = ReadScale},
});

// Whether `name` is `prefix` and then a number below `count`.
bool IsNumbered(std::string_view name, std::string_view prefix, std::uint32_t count) {
  return name.starts_with(prefix) && ascii::ParseIndex(name.substr(prefix.size())).value_or(count) < count;
}

bool HasNode(const NodeGroup& group, std::string_view name, const TopologyLabels& /*topology*/) {
  return group.is_pool ? IsNumbered(name, group.name + "-", group.count) : group.name == name;
}

bool IsPool(const NodeGroup& group, std::string_view name, const TopologyLabels& /*topology*/) {
  return group.is_pool && group.name == name;
}

bool HasRack(const NodeGroup& group, std::string_view name, const TopologyLabels& topology) {
  if (group.nodes_per_rack > 0) {
    return IsNumbered(name, group.name + "-rack-", (group.count + group.nodes_per_rack - 1) / group.nodes_per_rack);
  }
  return FindLabel(group.node.labels, topology.rack) == name;
}

struct ScopeKind {
  std::string_view key, fix;
  NodeEvent::Scope scope;
  bool (*matches)(const NodeGroup& group, std::string_view name, const TopologyLabels& topology);
};

constexpr auto kScopes = std::to_array<ScopeKind>({
    {.key = "node",
     .fix = "name a Node object, or POOL-N with N from 0 and below the pool's count",
     .scope = NodeEvent::Scope::kNode,
     .matches = HasNode},
    {.key = "pool", .fix = "name an entry of `pools`", .scope = NodeEvent::Scope::kPool, .matches = IsPool},
    {.key = "rack",
     .fix = "name a value of the rack label, or POOL-rack-R for a pool with nodesPerRack",
     .scope = NodeEvent::Scope::kRack,
     .matches = HasRack},
});

// The one row of `table` whose key the entry states.
template <typename Row>
const Row* OneOf(const Field& entry, std::span<const Row> table) {
  const auto is_stated = [&entry](const Row& row) { return static_cast<bool>(entry[row.key]); };
  const auto stated = std::ranges::count_if(table, is_stated);
  if (stated == 1) return &*std::ranges::find_if(table, is_stated);
  std::vector<std::string_view> keys(table.size());
  std::ranges::transform(table, keys.begin(), &Row::key);
  entry.Error(fmt::format("needs exactly one of {}", fmt::join(keys, ", ")),
              stated == 0 ? "add one" : "write an event for each");
  return nullptr;
}

bool HasOnlyKnownKeys(const Field& entry) {
  std::vector<std::string_view> known{"at", "maxUnavailable"};
  std::ranges::transform(kScopes, std::back_inserter(known), &ScopeKind::key);
  std::ranges::transform(kActions, std::back_inserter(known), &ActionKind::key);
  const std::size_t earlier_errors = entry.diagnostics().error_count();
  for (const Field& field : entry.Entries()) {
    if (std::ranges::count(known, field.Key()) == 0) field.Error("unknown field", Suggest(field.Key(), known));
  }
  return entry.diagnostics().error_count() == earlier_errors;
}

// A pool whose count is 0 is left out of the scenario, and its events with it.
bool IsWrittenPool(const Field& pools, std::string_view name) {
  return std::ranges::any_of(pools.Items(), [name](const Field& pool) { return pool["name"].Scalar() == name; });
}

std::optional<NodeEvent> ReadEvent(const Field& entry, const Field& pools, const Scenario& scenario) {
  if (!HasOnlyKnownKeys(entry)) return std::nullopt;
  const std::optional<Duration> at = entry.Required("at", "1h").Time();
  const auto* const scope = OneOf<ScopeKind>(entry, kScopes);
  const auto* const action = OneOf<ActionKind>(entry, kActions);
  if (scope == nullptr || action == nullptr) return std::nullopt;
  const std::optional<std::string_view> target = entry[scope->key].Scalar();
  if (!target) return std::nullopt;
  Groups targets;
  for (const NodeGroup& group : scenario.node_groups) {
    if (scope->matches(group, *target, scenario.topology)) targets.push_back(&group);
  }
  if (targets.empty() && !(scope->scope == NodeEvent::Scope::kPool && IsWrittenPool(pools, *target))) {
    entry[scope->key].Error(fmt::format("there is no {} {}", scope->key, Quote(*target)), std::string(scope->fix));
  }
  NodeEvent event{.place = entry.Place(),
                  .at = SimTime{at.value_or(Duration{})},
                  .scope = scope->scope,
                  .target = std::string(*target),
                  .action = action->read(entry[action->key], targets)};
  if (auto* const drain = std::get_if<DrainEvent>(&event.action)) {
    drain->max_unavailable = static_cast<std::uint32_t>(entry["maxUnavailable"].Integer(1, kMostNodes).value_or(1));
  } else if (entry["maxUnavailable"]) {
    entry["maxUnavailable"].Error("belongs to a drain", "remove it");
  }
  if (std::holds_alternative<ScaleEvent>(event.action) && (event.scope != NodeEvent::Scope::kPool || targets.empty())) {
    entry["scale"].Error("only a pool that starts with nodes can be scaled",
                         "name such a pool; to start with none, scale it to 0 at 0s");
  }
  return targets.empty() ? std::nullopt : std::optional(std::move(event));
}

// So that other events can name the nodes that are added.
void MakeRoomForScaling(const Field& events, std::vector<NodeGroup>& groups) {
  for (const Field& entry : events.Items()) {
    if (!entry.IsMap() || !entry["scale"].IsNumber()) continue;
    for (NodeGroup& group : groups) {
      if (!group.is_pool || entry["pool"].Scalar() != group.name) continue;
      const auto count = static_cast<std::uint32_t>(entry["scale"].Integer(0, kMostNodes).value_or(0));
      group.added_later += std::max(count, group.count) - group.count;
      group.count = std::max(count, group.count);
    }
  }
}

}  // namespace

std::optional<GpuFaultModel> ReadFaults(const Field& faults) {
  faults.RefuseKeysBut({"gpuMtbf", "repair"});
  const std::optional<Duration> mtbf = faults ? faults.Required("gpuMtbf", "50000h").Time() : std::nullopt;
  if (!mtbf) return std::nullopt;
  if (*mtbf < std::chrono::minutes{1})
    faults["gpuMtbf"].Error("is under a minute", "give the mean time between failures of one card, such as 50000h");
  return GpuFaultModel{.gpu_mtbf = *mtbf, .repair = faults["repair"].Time().value_or(std::chrono::hours{4})};
}

std::vector<NodeEvent> ReadEvents(const Field& spec, Scenario& scenario) {
  MakeRoomForScaling(spec["events"], scenario.node_groups);
  std::vector<NodeEvent> events;
  for (const Field& entry : spec["events"].Items()) {
    if (auto event = ReadEvent(entry, spec["pools"], scenario)) events.push_back(std::move(*event));
  }
  return events;
}

}  // namespace fakefleet
