#include "models/hardware/gpu_vendors.h"

#include <gtest/gtest.h>

#include <vector>

namespace fakefleet {
namespace {

TEST(GpuVendors, TellGpuResourcesFromOthers) {
  struct Case {
    std::string_view resource, vendor, heading;
  };
  for (const Case& c : std::vector<Case>{{"nvidia.com/gpu", "nvidia", "GPU"},
                                         {"nvidia.com/gpu.shared", "nvidia", "GPU.SHARED"},
                                         {"nvidia.com/mig-1g.5gb", "nvidia", "MIG-1g.5gb"},
                                         {"nvidia.com/gpumem", "", "nvidia.com/gpumem"},
                                         {"gpu.intel.com/xe", "intel", "XE"},
                                         {"gpu.intel.com/xe_monitoring", "", "gpu.intel.com/xe_monitoring"},
                                         {"amd.com/gpu", "amd", "amd.com/gpu"},
                                         {"", "", ""}}) {
    const VendorNames* vendor = VendorNamesOfGpu(c.resource);
    EXPECT_EQ(vendor != nullptr ? vendor->name : "", c.vendor) << c.resource;
    EXPECT_EQ(HeadingOf(c.resource), c.heading);
  }
}

TEST(GpuVendors, TellGpusFromOtherDevicesByName) {
  for (const char* device : {"gpu", "vgpu", "mig-1g.5gb", "i915", "xe"}) EXPECT_TRUE(SoundsLikeGpu(device)) << device;
  for (const char* device : {"mixer", "hca", ""}) EXPECT_FALSE(SoundsLikeGpu(device)) << device;
  for (const char* card : {"GPU-0", "card1", "amdgpu-2"}) EXPECT_TRUE(IsGpuCard(card)) << card;
  for (const char* card : {"ib0", ""}) EXPECT_FALSE(IsGpuCard(card)) << card;
}

}  // namespace
}  // namespace fakefleet
