#include "scenarios/hardware/presets.h"

#include <fmt/format.h>

#include "fake_devices/intel/fakedev.h"

namespace fakefleet {
namespace {

constexpr std::int32_t kGpus = 8;
constexpr std::string_view kSmallA100 = "NVIDIA-A100-SXM4-40GB";
constexpr std::string_view kH100 = "NVIDIA-H100-80GB-HBM3";

PoolBase Server(std::int64_t cpus, std::int64_t memory_gib) {
  PoolBase base;
  base.node.capacity = {{std::string(kCpu), Amount{cpus * 1000}}, {std::string(kMemory), Amount{memory_gib << 30}}};
  base.node.allocatable = base.node.capacity;
  return base;
}

// Copies of `nic`, whose name gains a number.
std::vector<Nic> Nics(std::int32_t count, const Nic& nic) {
  std::vector<Nic> nics;
  for (std::int32_t i = 0; i < count; ++i) nics.emplace_back(nic).name += fmt::to_string(i);
  return nics;
}

// Eight GPUs, half on each of two NUMA nodes. They and the NICs are dealt evenly to the switches, in order.
void AddBoard(Hardware& hardware, std::string_view product, std::string_view machine, std::int32_t switches) {
  hardware.nvidia = NvidiaGpus{.product = std::string(product), .count = kGpus, .machine = std::string(machine)};
  hardware.pcie.gpus_by_numa_node = {{0, 1, 2, 3}, {4, 5, 6, 7}};
  const auto nics = static_cast<std::int32_t>(hardware.nics.size());
  for (std::int32_t s = 0; s < switches; ++s) {
    PcieLayout::Switch& below = hardware.pcie.switches.emplace_back();
    for (std::int32_t i = s * kGpus / switches; i < (s + 1) * kGpus / switches; ++i) below.gpus.push_back(i);
    for (std::int32_t i = s * nics / switches; i < (s + 1) * nics / switches; ++i) below.nics.push_back(i);
  }
}

PoolBase DgxA100(std::string_view product, std::int64_t memory_gib) {
  PoolBase base = Server(256, memory_gib);
  base.hardware.nics = Nics(8, {.name = "ib", .device = "101b", .gbps = 200, .vf_device = "101c"});
  AddBoard(base.hardware, product, "DGXA100", 4);
  base.hardware.pcie.gpus_by_numa_node = {{}, {2, 3}, {}, {0, 1}, {}, {6, 7}, {}, {4, 5}};
  return base;
}

PoolBase DgxH100() {
  PoolBase base = Server(224, 2048);
  base.hardware.nics = Nics(8, {.name = "ib", .device = "1021", .gbps = 400, .vf_device = "101e"});
  AddBoard(base.hardware, kH100, "DGXH100", 8);
  return base;
}

PoolBase Ec2(PoolBase base, std::string_view type, std::int32_t adapters, std::string_view adapter_id) {
  base.node.labels.emplace("node.kubernetes.io/instance-type", type);
  base.node.capacity.emplace("vpc.amazonaws.com/efa", Amount{adapters});
  base.node.allocatable = base.node.capacity;
  base.hardware.nics = Nics(adapters, {.name = "efa",
                                       .vendor = "1d0f",
                                       .device = std::string(adapter_id),
                                       .driver = "efa",
                                       .link_type = LinkType::kEthernet,
                                       .gbps = 100});
  return base;
}

PoolBase P4d() {
  PoolBase base = Ec2(Server(96, 1152), "p4d.24xlarge", 4, "efa0");
  AddBoard(base.hardware, kSmallA100, "p4d.24xlarge", 4);
  return base;
}

PoolBase P5() {
  PoolBase base = Ec2(Server(192, 2048), "p5.48xlarge", 32, "efa1");
  AddBoard(base.hardware, kH100, "p5.48xlarge", 8);
  return base;
}

// Real cards, on the PCI bus, laid out as the spec says. Its memory is that of one tile.
IntelGpus IntelCards(std::string_view device_id, const FakedevSpec& spec) {
  IntelGpus gpus = FakedevGpus(spec);
  for (IntelCard& card : gpus.cards) {
    card.device_id = device_id;
    card.pci_class = "0380";
  }
  return gpus;
}

PoolBase Max1550() {
  PoolBase base = Server(208, 1024);
  base.hardware.intel = IntelCards("0x0bd5", {.dev_count = 6,
                                              .tiles_per_dev = 2,
                                              .devs_per_node = 3,
                                              .dev_mem_size = {std::int64_t{64} << 30},
                                              .capabilities = {{"connection-topology", "FULL"}}});
  base.hardware.nics = Nics(8, {.name = "hsn",
                                .vendor = "17db",
                                .device = "0501",
                                .driver = "cxi_core",
                                .link_type = LinkType::kEthernet,
                                .gbps = 200});
  return base;
}

PoolBase Flex170() {
  PoolBase base = Server(128, 256);
  base.hardware.intel = IntelCards(
      "0x56c0", {.dev_count = 2, .tiles_per_dev = 1, .devs_per_node = 1, .dev_mem_size = {std::int64_t{16} << 30}});
  return base;
}

}  // namespace

std::vector<Preset> Presets() {
  return {
      {.name = "dgx-a100",
       .summary = "8 A100 80GB, 8 InfiniBand NICs of 200 Gb/s",
       .base = DgxA100("NVIDIA-A100-SXM4-80GB", 2048)},
      {.name = "dgx-a100-40gb",
       .summary = "8 A100 40GB, 8 InfiniBand NICs of 200 Gb/s",
       .base = DgxA100(kSmallA100, 1024)},
      {.name = "dgx-h100", .summary = "8 H100 80GB, 8 InfiniBand NICs of 400 Gb/s", .base = DgxH100()},
      {.name = "p4d.24xlarge", .summary = "8 A100 40GB, 4 EFA adapters of 100 Gb/s", .base = P4d()},
      {.name = "p5.48xlarge", .summary = "8 H100 80GB, 32 EFA adapters of 100 Gb/s", .base = P5()},
      {.name = "intel-max-1550", .summary = "6 Max 1550 of 2 tiles, 8 Slingshot NICs of 200 Gb/s", .base = Max1550()},
      {.name = "intel-flex-170", .summary = "2 Flex 170, no compute NICs", .base = Flex170()},
  };
}

}  // namespace fakefleet
