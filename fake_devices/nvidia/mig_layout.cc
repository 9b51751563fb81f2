#include "fake_devices/nvidia/mig_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "fake_devices/nvidia/names.h"

namespace fakefleet {
namespace {

using Entries = std::vector<MigEntry>;

Entries OnEveryCard(MigCounts counts) { return {{.enabled = true, .instances = std::move(counts)}}; }

// Two of the smallest profile, then the first 2g and the first 3g, where the card has them.
MigCounts Balanced(const GpuModel& model) {
  MigCounts counts;
  for (const std::int32_t slices : {1, 2, 3}) {
    const auto profile = std::ranges::find(model.mig_profiles, slices, &MigProfile::compute_slices);
    if (profile != model.mig_profiles.end()) counts.emplace(profile->name, slices == 1 ? 2 : 1);
  }
  return counts;
}

Entries FilledWith(const MigProfile& profile) { return OnEveryCard({{std::string(profile.name), profile.most}}); }

bool Matches(const MigEntry& entry, const GpuModel& model, std::size_t gpu) {
  const auto is_this_gpu = [gpu](std::int32_t index) { return std::cmp_equal(index, gpu); };
  return (entry.device_filter.empty() ||
          std::ranges::count(entry.device_filter, model.pci_id, &MigEntry::Filter::id) > 0) &&
         (!entry.devices || std::ranges::any_of(*entry.devices, is_this_gpu));
}

// By GPU index, what the last entry that matches asks for. GPUs that none matches are absent.
std::map<std::size_t, MigCard> WantedCards(const GpuModel& model, const Entries& entries, std::size_t gpus) {
  std::map<std::size_t, MigCard> wanted;
  for (const MigEntry& entry : entries) {
    MigCard card{.enabled = entry.enabled};
    for (const auto& [name, count] : entry.instances) {
      const MigProfile* profile = model.FindMigProfile(name);
      if (entry.enabled && count != 0) card.instances[profile != nullptr ? std::string(profile->name) : name] = count;
    }
    for (std::size_t gpu = 0; gpu < gpus; ++gpu) {
      if (Matches(entry, model, gpu)) wanted[gpu] = card;
    }
  }
  return wanted;
}

std::string InUse(std::string_view action, std::size_t gpu) {
  return fmt::format(
      "error {} on GPU {}: In use by another client; running pods are not evicted, so let the node's GPU "
      "pods end first, then set the configuration again",
      action, gpu);
}

std::string WhyNoFit(const GpuModel& model, const MigCounts& counts) {
  std::vector<std::string> asked;
  std::vector<std::string_view> known;
  for (const MigProfile& profile : model.mig_profiles) known.push_back(profile.name);
  for (const auto& [name, count] : counts) {
    if (name.find("c.") != std::string::npos) {
      return fmt::format("{:?} subdivides an instance, which is not modelled; use one of {}", name,
                         fmt::join(known, ", "));
    }
    if (model.FindMigProfile(name) == nullptr) {
      return fmt::format("{} has no profile {:?}; use one of {}", model.product, name, fmt::join(known, ", "));
    }
    asked.push_back(fmt::format("{} x {}", count, name));
  }
  return fmt::format("{} cannot be placed on one {}; ask for fewer or smaller instances", fmt::join(asked, " + "),
                     model.product);
}

// If any mode must change, every matched card loses its instances. Returns the error, if any.
std::string SetModes(const std::map<std::size_t, MigCard>& wanted, const std::set<std::size_t>& busy,
                     MigLayout& layout) {
  const auto has_its_mode = [&](const auto& entry) { return layout[entry.first].enabled == entry.second.enabled; };
  if (std::ranges::all_of(wanted, has_its_mode)) return {};
  for (const auto& [gpu, card] : wanted) {
    if (busy.contains(gpu) && (layout[gpu].enabled || card.enabled)) return InUse("setting MIG mode", gpu);
  }
  for (const auto& [gpu, card] : wanted) layout[gpu] = {.enabled = card.enabled};
  return {};
}

std::string SetInstances(const GpuModel& model, const std::map<std::size_t, MigCard>& wanted,
                         const std::set<std::size_t>& busy, MigLayout& layout) {
  for (const auto& [gpu, card] : wanted) {
    if (layout[gpu] == card) continue;
    if (busy.contains(gpu)) return InUse("clearing MigConfig", gpu);
    layout[gpu].instances.clear();
    if (!PlaceInstances(model, card.instances)) {
      return fmt::format("error attempting multiple config orderings: all orderings failed on GPU {}; {}", gpu,
                         WhyNoFit(model, card.instances));
    }
    layout[gpu] = card;
  }
  return {};
}

constexpr std::int32_t kMostMemorySlices = 8;

// Gives each of `rest` a start outside the memory slices `taken`, backtracking as mig-parted does by trying every
// order.
bool FindStarts(std::span<MigPlacement> rest, unsigned taken) {
  if (rest.empty()) return true;
  MigPlacement& next = rest.front();
  for (next.start = 0; next.start < kMostMemorySlices; ++next.start) {
    const unsigned slices = ((1U << next.profile->memory_slices) - 1) << next.start;
    const bool is_listed = (next.profile->starts & (1U << next.start)) != 0;
    if (is_listed && (slices & taken) == 0 && FindStarts(rest.subspan(1), taken | slices)) return true;
  }
  return false;
}

}  // namespace

std::optional<Entries> StandardMigEntries(const GpuModel& model, std::string_view name) {
  if (name == "all-disabled") return Entries{{.enabled = false}};
  if (name == "all-enabled") return OnEveryCard({});
  if (name == "all-balanced") return OnEveryCard(Balanced(model));
  const auto is_named = [name](const MigProfile& profile) { return name == "all-" + DottedProfile(profile.name); };
  if (const auto own = std::ranges::find_if(model.mig_profiles, is_named); own != model.mig_profiles.end()) {
    return FilledWith(*own);
  }
  return std::nullopt;
}

MigOutcome ApplyMigEntries(const GpuModel& model, const Entries& entries, MigLayout layout,
                           const std::set<std::size_t>& busy) {
  const std::map<std::size_t, MigCard> wanted = WantedCards(model, entries, layout.size());
  std::string error = SetModes(wanted, busy, layout);
  if (error.empty()) error = SetInstances(model, wanted, busy, layout);
  return {.layout = std::move(layout), .error = std::move(error)};
}

std::optional<std::vector<MigPlacement>> PlaceInstances(const GpuModel& model, const MigCounts& counts) {
  std::vector<MigPlacement> placements;
  std::int32_t optical_flow_engines = 0;
  for (const auto& [name, count] : counts) {
    const MigProfile* profile = model.FindMigProfile(name);
    if (profile == nullptr || count < 0 || count > profile->most) return std::nullopt;
    placements.insert(placements.end(), count, {.profile = profile});
    optical_flow_engines += count * profile->engines.ofa;
  }
  if (optical_flow_engines > 1) return std::nullopt;  // A card has one, so two +me profiles exclude each other.
  std::ranges::stable_sort(placements, std::greater{}, [](const MigPlacement& p) { return p.profile->memory_slices; });
  if (!FindStarts(placements, 0)) return std::nullopt;
  return placements;
}

}  // namespace fakefleet
