#include "fake_devices/intel/fakedev.h"

#include <fmt/format.h>

#include <algorithm>

#include "fake_devices/intel/labels.h"

namespace fakefleet {
namespace {

constexpr std::int32_t kMostFakeDevices = 128;
constexpr std::int32_t kFirstRenderNode = 128;
constexpr std::int64_t kMebibyte = 1 << 20;
// Not the tool's limit: the links grow with the square of the tiles.
constexpr std::int64_t kMostLinkedTiles = 512;

std::string_view Capability(const FakedevSpec& spec, std::string_view name) {
  return FindLabel(spec.capabilities, name).value_or("");
}

bool IsFullyLinked(const FakedevSpec& spec) { return Capability(spec, "connection-topology") == "FULL"; }
bool IsPf(const FakedevSpec& spec, std::int32_t card) {
  return spec.vfs_per_pf > 0 && card % (spec.vfs_per_pf + 1) == 0;
}
std::int32_t NumaNode(const FakedevSpec& spec, std::int32_t card) {
  return spec.devs_per_node > 0 ? card / spec.devs_per_node : 0;
}

std::string EveryPairOfTiles(const FakedevSpec& spec) {
  const std::int32_t each = spec.tiles_per_dev;
  std::string links;
  for (std::int32_t earlier = 0; earlier < spec.dev_count * each; ++earlier) {
    for (std::int32_t later = earlier + 1; later < spec.dev_count * each; ++later) {
      links += fmt::format("{}{}.{}-{}.{}", links.empty() ? "" : "_", later / each, later % each, earlier / each,
                           earlier % each);
    }
  }
  return links;
}

std::string SidecarText(const FakedevSpec& spec) {
  const std::string links = IsFullyLinked(spec) ? EveryPairOfTiles(spec) : std::string(Capability(spec, "connections"));
  std::string text = fmt::format("{}={}\n", kXeLinksLabel, links.substr(0, kLongestLabelValue));
  int part = 2;
  for (std::size_t start = kLongestLabelValue; start < links.size(); start += kLongestLabelValue - 1) {
    text += fmt::format("{}{}=Z{}\n", kXeLinksLabel, part++, links.substr(start, kLongestLabelValue - 1));
  }
  return text;
}

void AddCard(const FakedevSpec& spec, std::int32_t card, FileTree& tree) {
  const std::string drm = fmt::format("sys/class/drm/card{}", card);
  const std::string pci = fmt::format("sys/bus/pci/drivers/i915/0000:00:0{}.0", card);
  tree.AddFile(drm + "/lmem_total_bytes", fmt::to_string(spec.dev_mem_size.value));
  tree.AddFile(drm + "/device/vendor", "0x8086");
  tree.AddFile(drm + "/device/numa_node", fmt::to_string(NumaNode(spec, card)));
  if (IsPf(spec, card)) tree.AddFile(drm + "/device/sriov_numvfs", fmt::to_string(spec.vfs_per_pf));
  for (std::int32_t tile = 0; tile < spec.tiles_per_dev; ++tile) tree.AddFolder(fmt::format("{}/gt/gt{}", drm, tile));
  tree.AddFile(pci + "/device", "0x4905");
  for (const std::string& node : {fmt::format("card{}", card), fmt::format("renderD{}", kFirstRenderNode + card)}) {
    tree.AddFolder(fmt::format("{}/device/drm/{}", drm, node));
    tree.AddFile(fmt::format("{}/drm/{}", pci, node), "");
    tree.AddFile("dev/dri/" + node, "");
  }
  std::string capabilities;
  for (const auto& [name, value] : spec.capabilities) capabilities += fmt::format("{}: {}\n", name, value);
  tree.AddFile(fmt::format("sys/kernel/debug/dri/{}/i915_capabilities", card), std::move(capabilities));
}

}  // namespace

std::optional<FakedevRefusal> CheckFakedev(const FakedevSpec& spec) {
  const auto refuse = [](std::string_view field, std::string_view words, std::string fix) {
    return FakedevRefusal{.field = field, .problem = fmt::format("gpu_fakedev: {}", words), .fix = std::move(fix)};
  };
  if (spec.dev_count < 1 || spec.dev_count > kMostFakeDevices) {
    return refuse("DevCount", fmt::format("invalid device count: 1 <= {} <= {}", spec.dev_count, kMostFakeDevices),
                  "set DevCount within that range");
  }
  if (spec.vfs_per_pf > 0 && (spec.tiles_per_dev > 0 || spec.devs_per_node > 0)) {
    return refuse("VfsPerPf",
                  fmt::format("SR-IOV VFs ({}) with device tiles ({}) or Numa nodes ({}) is unsupported for faking",
                              spec.vfs_per_pf, spec.tiles_per_dev, spec.devs_per_node),
                  "remove VfsPerPf, or else TilesPerDev and DevsPerNode");
  }
  if (spec.dev_count % (spec.vfs_per_pf + 1) != 0) {
    return refuse("VfsPerPf",
                  fmt::format("{} devices cannot be evenly split to between set of 1 SR-IOV PF + {} VFs",
                              spec.dev_count, spec.vfs_per_pf),
                  fmt::format("DevCount includes the PFs, so make it a multiple of {}", spec.vfs_per_pf + 1));
  }
  if (spec.devs_per_node > spec.dev_count) {
    return refuse("DevsPerNode", fmt::format("DevsPerNode ({}) > DevCount ({})", spec.devs_per_node, spec.dev_count),
                  "lower DevsPerNode, which counts the cards of one NUMA node");
  }
  if (spec.dev_mem_size.value % kMebibyte != 0) {
    const double mebibytes = static_cast<double>(spec.dev_mem_size.value) / kMebibyte;
    return refuse("DevMemSize", fmt::format("Invalid memory size ({:f} MiB), not even MiB", mebibytes),
                  fmt::format("give bytes, as a multiple of {}", kMebibyte));
  }
  if (IsFullyLinked(spec) && std::int64_t{spec.dev_count} * spec.tiles_per_dev > kMostLinkedTiles) {
    return FakedevRefusal{.field = "TilesPerDev",
                          .problem = fmt::format("the topology FULL is limited to {} tiles in all", kMostLinkedTiles),
                          .fix = "lower DevCount or TilesPerDev"};
  }
  return std::nullopt;
}

FileTree FakedevTree(const FakedevSpec& spec) {
  FileTree tree;
  for (std::int32_t card = 0; card < spec.dev_count; ++card) AddCard(spec, card, tree);
  tree.AddFile(std::string(kSidecarFile), SidecarText(spec));
  return tree;
}

IntelGpus FakedevGpus(const FakedevSpec& spec) {
  IntelGpus gpus{.xe_link_labels = XeLinkLabels(SidecarText(spec))};
  for (std::int32_t card = 0; card < spec.dev_count; ++card) {
    gpus.cards.push_back({.name = fmt::format("card{}", card),
                          .memory_per_tile = spec.dev_mem_size,
                          .tiles = std::max(spec.tiles_per_dev, 1),
                          .numa_node = NumaNode(spec, card),
                          .has_virtual_functions = IsPf(spec, card)});
  }
  std::ranges::sort(gpus.cards, {}, &IntelCard::name);
  return gpus;
}

}  // namespace fakefleet
