#include "fake_devices/nvidia/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/core/ascii.h"

namespace fakefleet {

std::string NvidiaKey(std::string_view name) { return fmt::format("nvidia.com/{}", name); }

std::string DottedProfile(std::string_view profile) {
  std::string dotted(profile);
  std::ranges::replace(dotted, '+', '.');
  return dotted;
}

std::string GpuName(std::size_t gpu) { return fmt::format("GPU-{}", gpu); }

std::string MigInstanceName(std::size_t gpu, std::string_view profile, std::int32_t number) {
  return fmt::format("MIG-{}-{}-{}", gpu, DottedProfile(profile), number);
}

std::string ReplicaName(std::string_view device, std::int64_t replica) {
  return fmt::format("{}::{}", device, replica);
}

std::optional<std::size_t> GpuOfDevice(std::string_view device) {
  if (!device.starts_with("GPU-") && !device.starts_with("MIG-")) return std::nullopt;
  device.remove_prefix(device.find('-') + 1);
  return ascii::TakeNumber<std::size_t>(device);
}

}  // namespace fakefleet
