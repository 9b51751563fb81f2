#include "fake_devices/card_part.h"

#include <algorithm>
#include <cmath>

#include "fake_devices/inferred/vendors.h"
#include "fake_devices/intel/offer.h"
#include "models/hardware/gpu_catalogue.h"

namespace fakefleet {
namespace {

// Of MIG-GPU-PROFILE-NUMBER.
std::string_view MigProfileIn(std::string_view instance) {
  instance = instance.substr(0, instance.rfind('-'));
  return instance.substr(instance.rfind('-') + 1);
}

double MultiprocessorsOf(const Machine& machine, std::string_view instance) {
  constexpr double kUsualSlices = 7;
  const std::string_view profile = MigProfileIn(instance);
  const std::optional<NvidiaGpus>& gpus = machine.hardware().nvidia;
  const GpuModel* model = gpus ? FindGpuModel(gpus->product) : nullptr;
  if (const auto share = model != nullptr ? model->MigSmShare(profile) : std::nullopt) return *share;
  return std::min(1.0, static_cast<double>(LeadingCount(profile).value_or(1)) / kUsualSlices);
}

bool RunsMps(const Machine& machine) {
  if (const auto way = FindLabel(machine.node().labels, "nvidia.com/gpu.sharing-strategy")) return way == "mps";
  return machine.hardware().nvidia && machine.hardware().nvidia->plugin_config.sharing.way == GpuSharing::Way::kMps;
}

}  // namespace

CardPart PartOf(const Machine& machine, const Device& device) {
  const std::size_t share_mark = device.name.find("::");
  if (device.name.starts_with("MIG-")) {
    const std::string instance = device.name.substr(0, share_mark);
    return {.unit = instance,
            .is_instance = true,
            .takes_turns = share_mark != std::string::npos,
            .multiprocessors = MultiprocessorsOf(machine, instance)};
  }
  if (device.share == kWholeCard) return {.unit = device.card};
  if (!device.name.starts_with("GPU-") || !RunsMps(machine)) return {.unit = device.card, .takes_turns = true};
  // The control daemon gives each client a whole percentage of the threads.
  const long percent = std::max(1L, 100 / std::lround(1 / Cards(device.share)));
  return {.unit = device.card, .is_mps = true, .multiprocessors = static_cast<double>(percent) / 100};
}

std::vector<DeviceRequest> DeviceRequestsOf(const PodTemplate& pod) { return IntelDeviceRequests(pod); }

std::optional<double> AskedPartOfCard(const PodTemplate& pod) {
  std::int64_t milli = pod.gpu_milli;
  for (const DeviceRequest& request : DeviceRequestsOf(pod)) {
    milli = std::max(milli, AmountOf(request.each, "gpu.intel.com/millicores").value);
  }
  if (milli == 0) return std::nullopt;
  return static_cast<double>(milli) / 1000;
}

}  // namespace fakefleet
