#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "fake_devices/intel/file_tree.h"
#include "models/hardware/intel.h"

// Intel's gpu_fakedev, which makes up the sysfs and devfs of a node with GPUs.
namespace fakefleet {

inline constexpr std::string_view kSidecarFile = "xpum-sidecar-labels.txt";

// No number is negative, except that a count may be, which CheckFakedev refuses.
struct FakedevSpec {
  std::int32_t dev_count = 0;
  std::int32_t tiles_per_dev = 0;
  std::int32_t devs_per_node = 0;  // A NUMA node.
  std::int32_t vfs_per_pf = 0;
  Amount dev_mem_size;
  std::map<std::string, std::string, std::less<>> capabilities;
};

struct FakedevRefusal {
  std::string_view field;
  std::string problem, fix;
};

// The tool's own words, if it would refuse the spec. The functions below require one that it accepts.
std::optional<FakedevRefusal> CheckFakedev(const FakedevSpec& spec);

// What the tool writes, with empty files in place of its device nodes.
FileTree FakedevTree(const FakedevSpec& spec);

// What a scan of that tree would find.
IntelGpus FakedevGpus(const FakedevSpec& spec);

}  // namespace fakefleet
