#include "fake_devices/nvidia/state.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <string>
#include <utility>

#include "fake_devices/nvidia/mig_layout.h"
#include "fake_devices/nvidia/names.h"
#include "models/core/ascii.h"
#include "models/core/check.h"

namespace fakefleet {
namespace {

using Step = NvidiaState::Step;

// Seven minutes in all, as measured once on a p4d.24xlarge. mig-manager reports before the plugin has registered.
constexpr Duration kPartitioningTime = std::chrono::seconds{390};
constexpr Duration kPluginStartTime = std::chrono::seconds{30};

std::optional<std::vector<MigEntry>> EntriesOf(const NvidiaGpus& gpus, const GpuModel& model, const MigConfig& config) {
  if (config.entries) return config.entries;
  if (const auto stated = gpus.mig_configs.find(config.name); stated != gpus.mig_configs.end()) return stated->second;
  return gpus.has_standard_mig_names ? StandardMigEntries(model, config.name) : std::nullopt;
}

// Drops the filters that are for another board, and the entries that have no other.
void KeepForBoard(std::uint32_t subsystem, std::vector<MigEntry>& entries) {
  const auto is_for_other = [subsystem](const MigEntry::Filter& filter) {
    return filter.subsystem.value_or(subsystem) != subsystem;
  };
  std::erase_if(entries, [&](const MigEntry& entry) {
    return !entry.device_filter.empty() && std::ranges::all_of(entry.device_filter, is_for_other);
  });
  for (MigEntry& entry : entries) std::erase_if(entry.device_filter, is_for_other);
}

std::string NotPresent(const NvidiaGpus& gpus, const GpuModel& model, std::string_view name) {
  std::vector<std::string> names;
  names.reserve(gpus.mig_configs.size());
  for (const auto& named : gpus.mig_configs) names.push_back(fmt::format("{:?}", named.first));
  if (!gpus.has_standard_mig_names) {
    return fmt::format(
        "selected mig-config not present: {:?}; the file in migManager.config replaces the standard names, so add it "
        "there{}{}",
        name, names.empty() ? "" : ", or use one of ", fmt::join(names, ", "));
  }
  names.insert(names.end(), {"all-disabled", "all-enabled", "all-balanced"});
  for (const MigProfile& profile : model.mig_profiles) names.push_back("all-" + DottedProfile(profile.name));
  return fmt::format(
      "selected mig-config not present: {:?}; include a mig-parted file that defines it, or use one of {}", name,
      fmt::join(names, ", "));
}

std::set<std::size_t> GpusOf(const std::set<std::string>& devices) {
  std::set<std::size_t> gpus;
  for (const std::string& device : devices) {
    if (const auto gpu = GpuOfDevice(device)) gpus.insert(*gpu);
  }
  return gpus;
}

// Why a configuration that turns MIG on has no effect on these cards. Empty for one that does not.
std::string WithoutMig(const NvidiaGpus& gpus, const MigConfig& config) {
  const auto stated = gpus.mig_configs.find(config.name);
  const std::vector<MigEntry>* entries = stated == gpus.mig_configs.end() ? nullptr : &stated->second;
  if (config.entries) entries = &*config.entries;
  if (entries != nullptr ? std::ranges::none_of(*entries, &MigEntry::enabled) : config.name == "all-disabled")
    return {};
  return fmt::format(
      "{:?} is not applied, since {:?} {}; use a card such as NVIDIA-A100-SXM4-40GB", config.name, gpus.product,
      FindGpuModel(gpus.product) != nullptr ? "has no MIG"
                                            : "is not in the catalogue and its MIG profiles are unknown");
}

// Gives the outcome at once where no card has to be touched, and otherwise begins partitioning.
NvidiaState Begin(const NvidiaGpus& gpus, NvidiaState state, const MigConfig& config,
                  const std::set<std::size_t>& busy) {
  state.mig_config = config.name;
  state.mig_error.clear();
  const GpuModel* model = FindGpuModel(gpus.product);
  if (model == nullptr || model->mig_profiles.empty()) {
    state.mig_error = WithoutMig(gpus, config);
    return state;
  }
  std::optional<std::vector<MigEntry>> entries = EntriesOf(gpus, *model, config);
  if (!entries) {
    state.mig_error = NotPresent(gpus, *model, config.name);
    return state;
  }
  if (gpus.subsystem) KeepForBoard(*gpus.subsystem, *entries);
  MigOutcome outcome = ApplyMigEntries(*model, *entries, state.layout, busy);
  if (outcome.error.empty() && outcome.layout == state.layout) return state;
  state.step = Step::kPartitioning;
  state.next_layout = std::move(outcome.layout);
  state.next_error = std::move(outcome.error);
  return state;
}

constexpr std::array kApplicationFaults{13, 31, 43, 45, 68, 109};
constexpr std::array kCorrectedErrors{63, 92};  // A memory row was remapped; many single-bit errors.
constexpr std::array kAlwaysFatal{48, 79};      // A double-bit error; the card fell off the bus.

// Whether a comma-separated list of XIDs takes in `code`. "xids" is an older word for "all".
bool Covers(std::string list, std::int32_t code) {
  for (char& letter : list) letter = letter == ',' ? ' ' : ascii::Lower(letter);
  std::istringstream words(list);
  for (std::string word; words >> word;) {
    if (word == "all" || word == "xids" || word == std::to_string(code)) return true;
  }
  return false;
}

}  // namespace

NvidiaState InitialState(const NvidiaGpus& gpus) {
  NvidiaState state = Begin(gpus, {.layout = MigLayout(gpus.count)}, gpus.mig_config, {});
  while (state.step != Step::kIdle) state = AfterMigStep(std::move(state));
  return state;
}

NvidiaState AfterXid(const NvidiaGpus& gpus, NvidiaState state, std::int32_t gpu, std::int32_t code) {
  Check(gpu >= 0 && gpu < gpus.count, "an XID names a GPU of the node");
  if (IsCriticalXid(gpus, code)) state.failed_gpus.insert(gpu);
  if (IsFatalXid(gpus, code)) state.dead_gpus.insert(gpu);
  return state;
}

NvidiaState AfterPluginRestart(NvidiaState state) {
  state.failed_gpus.clear();
  state.dead_gpus.clear();
  return state;
}

NvidiaState StartMigChange(const NvidiaGpus& gpus, NvidiaState state, const MigConfig& config,
                           const std::set<std::string>& busy) {
  Check(state.step == Step::kIdle, "one MIG change at a time");
  if (gpus.mig_manager_enabled) return Begin(gpus, std::move(state), config, GpusOf(busy));
  state.mig_config = config.name;
  state.mig_error =
      fmt::format("it is disabled, so {:?} is not applied; set migManager.enabled in the ClusterPolicy", config.name);
  return state;
}

std::optional<Duration> TimeToNextMigStep(const NvidiaState& state) {
  if (state.step == Step::kIdle) return std::nullopt;
  return state.step == Step::kPartitioning ? kPartitioningTime : kPluginStartTime;
}

NvidiaState AfterMigStep(NvidiaState state) {
  Check(state.step != Step::kIdle, "a MIG change is under way");
  if (state.step == Step::kPluginStarting) {
    state.step = Step::kIdle;
    return AfterPluginRestart(std::move(state));
  }
  state.step = Step::kPluginStarting;
  state.layout = std::exchange(state.next_layout, {});
  state.mig_error = std::exchange(state.next_error, {});
  return state;
}

bool IsCriticalXid(const NvidiaGpus& gpus, std::int32_t code) {
  if (Covers(gpus.enabled_health_checks, code)) return true;
  return !Covers(gpus.disabled_health_checks, code) && std::ranges::count(kApplicationFaults, code) == 0;
}

// For the rest, whoever has told the plugin to ignore one is taken to know that it is harmless.
bool IsFatalXid(const NvidiaGpus& gpus, std::int32_t code) {
  const auto is_in = [code](const auto& codes) { return std::ranges::count(codes, code) > 0; };
  return is_in(kAlwaysFatal) || (!is_in(kApplicationFaults) && !is_in(kCorrectedErrors) && IsCriticalXid(gpus, code));
}

}  // namespace fakefleet
