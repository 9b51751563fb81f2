#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "fake_devices/intel/fakedev.h"
#include "fake_devices/intel/scan.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// The prefix, and beside it a folder that must never change.
class IntelTree : public testing::Test {
 protected:
  IntelTree() {
    std::string pattern = fs::temp_directory_path() / "fakefleet-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("no temporary folder");
    root_ = pattern;
    fs::create_directory(At("../outside"));
  }
  ~IntelTree() override { fs::remove_all(root_); }

  [[nodiscard]] fs::path At(const std::string& path) const { return (root_ / "prefix" / path).lexically_normal(); }
  void Generate(const FakedevSpec& spec) const { WriteTree(FakedevTree(spec), At("")); }
  [[nodiscard]] IntelGpus Scan() const { return ScanIntel(At("")); }
  void Write(const std::string& path, std::string_view text) const {
    fs::create_directories(At(path).parent_path());
    std::ofstream(At(path)) << text;
  }
  [[nodiscard]] std::string Read(const std::string& path) const {
    std::ostringstream text;
    text << std::ifstream(At(path)).rdbuf();
    return text.str();
  }
  void ExpectRefusal(const char* words) const {
    EXPECT_THAT([this] { Generate({.dev_count = 1}); }, ThrowsMessage<TreeRefused>(HasSubstr(words)));
  }

 private:
  fs::path root_;
};

TEST_F(IntelTree, ScansAsItsSpecSaysWhateverWasGeneratedBefore) {
  const std::vector<FakedevSpec> specs{
      {.dev_count = 12, .tiles_per_dev = 2, .devs_per_node = 5, .capabilities = {{"connection-topology", "FULL"}}},
      {.dev_count = 8, .vfs_per_pf = 3, .dev_mem_size = {1 << 30}},
      {.dev_count = 1}};
  for (const FakedevSpec& spec : specs) {
    Generate(spec);
    EXPECT_EQ(Scan().cards, FakedevGpus(spec).cards);
    EXPECT_EQ(Scan().xe_link_labels, FakedevGpus(spec).xe_link_labels);
  }
  EXPECT_FALSE(fs::exists(At("sys/class/drm/card1")));
}

TEST_F(IntelTree, HasTheFilesOfGpuFakedev) {
  Generate({.dev_count = 11, .dev_mem_size = {1 << 20}, .capabilities = {{"platform", "fake"}}});
  EXPECT_EQ(Read("sys/class/drm/card10/lmem_total_bytes"), "1048576");
  EXPECT_EQ(Read("sys/bus/pci/drivers/i915/0000:00:010.0/device"), "0x4905");
  EXPECT_EQ(Read("sys/kernel/debug/dri/10/i915_capabilities"), "platform: fake\n");
  EXPECT_TRUE(fs::is_directory(At("sys/class/drm/card10/device/drm/renderD138")));
  EXPECT_TRUE(fs::exists(At("dev/dri/renderD138")));
}

TEST_F(IntelTree, KeepsWhatOthersAddedOrChanged) {
  Generate({.dev_count = 2});
  Write("sys/class/drm/card1/notes", "mine");
  Write("dev/dri/card1", "changed");
  Generate({.dev_count = 1});
  EXPECT_EQ(Read("sys/class/drm/card1/notes"), "mine");
  EXPECT_EQ(Read("dev/dri/card1"), "changed");
  EXPECT_EQ(Scan().cards.size(), 1);
}

TEST_F(IntelTree, ChangesNothingIfAFileIsInTheWay) {
  Generate({.dev_count = 2});
  Write("sys/class/drm/card0/device/numa_node", "3");
  ExpectRefusal("card0/device/numa_node was not written by fakefleet, or has been changed");
  ASSERT_EQ(Scan().cards.size(), 2);
  EXPECT_EQ(Scan().cards[0].numa_node, 3);
}

TEST_F(IntelTree, RefusesAFolderThatIsNotItsOwn) {
  const std::vector<std::pair<std::string, const char*>> cases{{"dev/dri/card0", "was not written"},
                                                               {"sys", "was not written"},
                                                               {"dev/null", "real system"},
                                                               {std::string(kTreeManifest), "was not written"}};
  for (const auto& [path, words] : cases) {
    Write(path, "mine");
    ExpectRefusal(words);
    EXPECT_EQ(Read(path), "mine");
    fs::remove_all(At(""));
  }
}

TEST_F(IntelTree, NeverLeavesThePrefix) {
  Generate({.dev_count = 2});
  fs::rename(At("sys/class/drm/card1"), At("../outside/card1"));
  fs::create_symlink(At("../outside/card1"), At("sys/class/drm/card1"));
  Generate({.dev_count = 1});
  EXPECT_EQ(Read("../outside/card1/device/vendor"), "0x8086");

  fs::remove_all(At("dev"));
  fs::create_symlink(At("../outside"), At("dev"));
  ExpectRefusal("dev is a symbolic link");
  EXPECT_FALSE(fs::exists(At("../outside/dri")));

  const std::string manifest(kTreeManifest);
  Write(manifest, Read(manifest) + "folder ../outside\n");
  ExpectRefusal("is damaged");
}

TEST_F(IntelTree, ScansARealLayout) {
  const std::string device = "sys/devices/pci0/0000:03:00.0/";
  Write(device + "vendor", "0x8086\n");
  Write(device + "device", "0x0bd5\n");
  Write(device + "class", "0x038000\n");
  Write(device + "sriov_numvfs", "-1\n");
  for (const char* path : {"tile0/id", "tile1/id", "drm/card1/dev"}) Write(device + path, "");
  fs::create_symlink("../../../bus/pci/drivers/xe", At(device + "driver"));
  fs::create_symlink("../..", At(device + "drm/card1/device"));
  Write("dev/dri/card1", "");
  Write("sys/class/drm/card0/device/vendor", "0x1a03\n");
  Write("sys/class/drm/card1-DP-1/device/vendor", "0x8086\n");
  fs::create_symlink(At(device + "drm/card1"), At("sys/class/drm/card1"));
  Write("sys/class/drm/card2/device/vendor", "0x8086\n");
  Write("sys/class/drm/card2/device/drm/controlD64/dev", "");
  Write("dev/dri/controlD64", "");

  const std::vector<IntelCard> expected{
      {.name = "card1", .driver = "xe", .device_id = "0x0bd5", .pci_class = "0380", .tiles = 2},
      {.name = "card2", .has_device_files = false}};
  EXPECT_EQ(Scan().cards, expected);
}

TEST_F(IntelTree, SaysWhyItFindsNothing) { EXPECT_THAT(Scan().scan_error.value_or(""), HasSubstr("sys/class/drm")); }

}  // namespace
}  // namespace fakefleet
