#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace fakefleet {

// A shape of MIG instance.
struct MigProfile {
  struct Engines {
    std::int32_t copy = 0, decoder = 0, jpeg = 0, ofa = 0;  // No MIG card has an encoder.
  };
  std::string_view name;  // As the driver spells it: 1g.5gb+me.
  std::int32_t compute_slices = 0, memory_slices = 0;
  std::int32_t most = 0;    // On one card.
  std::uint8_t starts = 0;  // Bit N: an instance may begin at memory slice N.
  std::int32_t multiprocessors = 0, memory_mib = 0;
  Engines engines;
};

// How the NVLinks of a node's cards are usually wired.
enum class NvlinkWiring : std::uint8_t { kNone, kBridgedPairs, kCubeMesh, kSwitched };

struct GpuModel {
  std::string_view product;  // As in the label gpu.product.
  std::string_view family;
  std::int32_t compute_major = 0, compute_minor = 0;
  std::uint32_t pci_id = 0;  // 0x<device><vendor>, as in mig-parted's device-filter.
  std::int32_t memory_mib = 0, multiprocessors = 0;
  double fp16_tflops = 0;  // Tensor Cores, without sparsity.
  double fp32_tflops = 0;
  // Link rates are gigabytes a second, with both directions added.
  double pcie_gb_per_s = 0, nvlink_gb_per_s = 0;
  std::int32_t nvlinks = 0;
  NvlinkWiring nvlink_wiring = NvlinkWiring::kNone;
  std::span<const MigProfile> mig_profiles;  // Smallest first; the last is the whole card. Empty: no MIG.

  // `name` may have a dot for the plus, as resources and labels do. Null if the card has no such profile.
  [[nodiscard]] const MigProfile* FindMigProfile(std::string_view name) const;
  // The part of the card's multiprocessors that one instance has, which its speed roughly follows.
  [[nodiscard]] std::optional<double> MigSmShare(std::string_view profile_name) const;
};

std::span<const GpuModel> GpuModels();

// Takes spaces for dashes, and the names of older drivers, which lack "NVIDIA". Null if it is not in the catalogue.
const GpuModel* FindGpuModel(std::string_view product);

}  // namespace fakefleet
