#pragma once

#include <cstdint>
#include <string>

namespace fakefleet {

enum class LinkType : std::uint8_t { kInfiniBand, kEthernet };

// An RDMA-capable adapter.
struct Nic {
  std::string name;
  std::string vendor = "15b3", device = "101b", driver = "mlx5_core";
  LinkType link_type = LinkType::kInfiniBand;
  double gbps = 100;
  std::int32_t vfs = 0;
  std::string vf_device = "101c";
};

// The config.json of the RDMA shared device plugin, and that of the SR-IOV plugin, as written.
struct RdmaSharedConfig {};
struct SriovConfig {};

}  // namespace fakefleet
