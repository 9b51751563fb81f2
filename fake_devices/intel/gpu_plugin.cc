#include "fake_devices/intel/gpu_plugin.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "fake_devices/intel/labels.h"

namespace fakefleet {
namespace {

// The cards of one driver. The list is in text order, so a card's IDs are neighbours, and positions sort as IDs do.
class GpuPlugin : public DevicePlugin {
 public:
  GpuPlugin(std::vector<Device> devices, const IntelPluginFlags& flags)
      : DevicePlugin(std::move(devices)),
        ids_per_card_(static_cast<std::size_t>(flags.shared_dev_num)),
        policy_(flags.allocation_policy) {}

  // No policy looks at `required`. The kubelet keeps those devices anyway, and takes the rest from the policy's choice.
  [[nodiscard]] Positions Prefer(const Positions& available, const Positions& required,
                                 std::size_t count) const override {
    if (policy_ == IntelAllocationPolicy::kPacked) return FillUp(required, available, count);
    if (policy_ == IntelAllocationPolicy::kBalanced) return FillUp(required, Balanced(available, count), count);
    return FillUp(required, OneOfEachCardFirst(available, count), count);
  }

 private:
  // The free IDs of each card that has any.
  [[nodiscard]] std::vector<std::span<const std::size_t>> ByCard(const Positions& available) const {
    std::vector<std::span<const std::size_t>> cards;
    for (auto first = available.begin(); first != available.end();) {
      const auto last = std::lower_bound(first, available.end(), ((*first / ids_per_card_) + 1) * ids_per_card_);
      cards.emplace_back(first, last);
      first = last;
    }
    return cards;
  }

  [[nodiscard]] Positions OneOfEachCardFirst(const Positions& available, std::size_t count) const {
    Positions chosen;
    for (const std::span<const std::size_t> ids : ByCard(available)) {
      if (chosen.size() < count) chosen.push_back(ids.front());
    }
    return FillUp(chosen, available, count);
  }

  [[nodiscard]] Positions Balanced(const Positions& available, std::size_t count) const {
    std::vector<std::span<const std::size_t>> cards = ByCard(available);
    Positions chosen;
    while (chosen.size() < count) {
      auto& freest = *std::ranges::max_element(cards, {}, [](auto ids) { return ids.size(); });
      chosen.push_back(freest.front());
      freest = freest.subspan(1);
    }
    return chosen;
  }

  std::size_t ids_per_card_;
  IntelAllocationPolicy policy_;
};

void AddShares(const IntelCard& card, std::int32_t shares, std::vector<Device>& devices) {
  for (std::int32_t number = 0; number < shares; ++number) {
    devices.push_back({.resource = fmt::format("{}{}", kIntelPrefix, card.driver),
                       .name = fmt::format("{}-{}", card.name, number),
                       .card = card.name,
                       .share = kWholeCard / shares,
                       // The hint comes from the device file's numbers, and a fake card's are those of /dev/null.
                       .numa_node = card.pci_class.empty() ? -1 : card.numa_node});
  }
}

std::unique_ptr<const DevicePlugin> Monitor(std::string_view name) {
  return std::make_unique<DevicePlugin>(
      std::vector<Device>{{.resource = fmt::format("{}{}", kIntelPrefix, name), .name = "all"}});
}

}  // namespace

std::optional<DaemonFault> CheckIntelFlags(const IntelPluginFlags& flags) {
  if (flags.fault) return flags.fault;
  if (flags.shared_dev_num < 1) {
    return DaemonFault{"the number of containers sharing the same GPU must greater than zero",
                       "set shared-dev-num (sharedDevNum) to 1 or more"};
  }
  if (flags.shared_dev_num == 1 && flags.resource_manager) {
    return DaemonFault{"Trying to use fractional resources with shared-dev-num 1 is pointless",
                       "raise shared-dev-num (sharedDevNum), or turn the resource manager off"};
  }
  if (!flags.allow_ids.empty() && !flags.deny_ids.empty()) {
    return DaemonFault{"cannot use both allow-ids and deny-ids options at the same time", "keep one of the two"};
  }
  return std::nullopt;
}

std::optional<std::string_view> WhySkipped(const IntelCard& card, const IntelPluginFlags& flags) {
  const auto is_among = [&card](const std::vector<std::string>& ids) {
    return std::ranges::find(ids, card.device_id) != ids.end();
  };
  if (!flags.allow_ids.empty() || !flags.deny_ids.empty()) {
    if (card.device_id.empty()) return "it has no PCI device ID to filter by";
    if (!flags.allow_ids.empty() && !is_among(flags.allow_ids)) return "its PCI device ID is not allowed";
    if (is_among(flags.deny_ids)) return "its PCI device ID is denied";
  }
  if (card.has_virtual_functions) return "it is a PF, and its VFs are used instead";
  if (!card.has_device_files) return "it has no device file in dev/dri";
  if (!IsLabelWord(card.driver)) return "its driver's name cannot name a resource";
  return std::nullopt;
}

std::vector<std::unique_ptr<const DevicePlugin>> IntelPlugins(const IntelGpus& gpus) {
  const IntelPluginFlags& flags = gpus.flags;
  std::map<std::string, std::vector<Device>> by_driver;
  for (const IntelCard& card : gpus.cards) {
    if (!WhySkipped(card, flags)) AddShares(card, flags.shared_dev_num, by_driver[card.driver]);
  }
  const bool split = flags.monitoring_mode == IntelMonitoringMode::kSplit;
  std::vector<std::unique_ptr<const DevicePlugin>> plugins;
  for (auto& [driver, devices] : by_driver) {
    std::ranges::sort(devices, {}, &Device::name);
    plugins.push_back(std::make_unique<GpuPlugin>(std::move(devices), flags));
    if (flags.enable_monitoring && split) plugins.push_back(Monitor(driver + "_monitoring"));
  }
  if (flags.enable_monitoring && !split && !plugins.empty()) plugins.push_back(Monitor("monitoring"));
  return plugins;
}

}  // namespace fakefleet
