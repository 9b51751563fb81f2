#include "fake_devices/intel/offer.h"

#include <gmock/gmock.h>

#include <random>

#include "fake_devices/intel/fakedev.h"
#include "fake_devices/intel/labels.h"

namespace fakefleet {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSubsetOf;
using ::testing::IsSupersetOf;
using ::testing::Pair;
using Names = std::vector<std::string>;
using enum IntelAllocationPolicy;

IntelGpus Fake(const FakedevSpec& spec, IntelPluginFlags flags = {}) {
  IntelGpus gpus = FakedevGpus(spec);
  gpus.flags = std::move(flags);
  return gpus;
}

// "i915 card0-0", for each device.
Names Listed(const IntelGpus& gpus) {
  Names names;
  for (const auto& plugin : OfferIntel(gpus).plugins) {
    for (const Device& device : plugin->List()) {
      names.push_back(device.resource.substr(device.resource.find('/') + 1) + " " + device.name);
    }
  }
  return names;
}

TEST(IntelOffer, ListsWhatThePluginWould) {
  const std::vector<IntelCard> mixed{{.name = "card0", .driver = "xe", .device_id = "0x0bd5"},
                                     {.name = "card1", .device_id = "0x56c0"}};
  struct Case {
    const char* name;
    IntelGpus gpus;
    Names expected;
  };
  const std::vector<Case> cases{
      {"shared", Fake({.dev_count = 1}, {.shared_dev_num = 2}), {"i915 card0-0", "i915 card0-1"}},
      {"PFs give way to their VFs",
       Fake({.dev_count = 4, .vfs_per_pf = 1}, {.enable_monitoring = true}),
       {"i915 card1-0", "i915 card3-0", "monitoring all"}},
      {"a monitor for each driver",
       {.cards = mixed, .flags = {.enable_monitoring = true, .monitoring_mode = IntelMonitoringMode::kSplit}},
       {"i915 card1-0", "i915_monitoring all", "xe card0-0", "xe_monitoring all"}},
      {"nothing to monitor", {.flags = {.enable_monitoring = true}}, {}},
      {"allowed", {.cards = mixed, .flags = {.allow_ids = {"0x56c0"}}}, {"i915 card1-0"}},
      {"denied", {.cards = mixed, .flags = {.deny_ids = {"0x56c0"}}}, {"xe card0-0"}},
      {"a filter removes fake cards", Fake({.dev_count = 1}, {.deny_ids = {"0x56c0"}}), {}},
      {"no device file", {.cards = {{.name = "card0", .has_device_files = false}}}, {}},
      {"a driver that names no resource", {.cards = {{.name = "card0", .driver = "a\"b"}}}, {}},
  };
  for (const Case& c : cases) {
    EXPECT_EQ(Listed(c.gpus), c.expected) << c.name;
    EXPECT_EQ(OfferIntel(c.gpus).complaints.empty(), !c.expected.empty()) << c.name;
  }
}

TEST(IntelOffer, OffersNothingWhenThePluginExits) {
  const std::vector<std::pair<IntelPluginFlags, const char*>> cases{
      {{.shared_dev_num = 0}, "greater than zero"},
      {{.resource_manager = true}, "is pointless"},
      {{.allow_ids = {"0x56c0"}, .deny_ids = {"0x56c1"}}, "cannot use both"}};
  for (const auto& [flags, words] : cases) {
    const IntelGpus gpus = Fake({.dev_count = 2}, flags);
    const Offer offer = OfferIntel(gpus);
    EXPECT_THAT(offer.complaints, ElementsAre(HasSubstr(words)));
    EXPECT_TRUE(offer.plugins.empty() && offer.amounts.empty() && offer.managed_cards.empty()) << words;
    EXPECT_EQ(offer.gpus, kWholeCard * 2);
  }
}

TEST(IntelOffer, PrefersByItsPolicy) {
  struct Case {
    IntelAllocationPolicy policy;
    Names available, required, expected;
  };
  const std::vector<Case> cases{
      {kBalanced, {"card0-2", "card1-0", "card1-1", "card1-2", "card2-1"}, {}, {"card1-0", "card1-1", "card0-2"}},
      {kBalanced, {"card2-0", "card10-0"}, {}, {"card10-0"}},
      {kPacked, {"card2-0", "card2-1", "card10-0", "card10-1", "card1-1"}, {}, {"card1-1", "card10-0"}},
      {kPacked, {"card0-2", "card0-10"}, {}, {"card0-10"}},
      {kPacked, {"card0-0", "card0-1", "card3-0"}, {"card3-0"}, {"card3-0", "card0-0"}},
      {kNone, {"card0-0", "card0-1", "card1-1"}, {}, {"card0-0", "card1-1"}},
      {kNone, {"card0-0", "card0-1", "card0-2", "card1-1"}, {}, {"card0-0", "card1-1", "card0-1"}},
  };
  for (const Case& c : cases) {
    const Offer offer = OfferIntel(Fake({.dev_count = 11}, {.shared_dev_num = 11, .allocation_policy = c.policy}));
    const DevicePlugin& plugin = *offer.plugins.at(0);
    const auto positions = [&plugin](const Names& names) {
      DevicePlugin::Positions found;
      for (std::size_t i = 0; i < plugin.List().size(); ++i) {
        if (std::ranges::count(names, plugin.List()[i].name) > 0) found.push_back(i);
      }
      return found;
    };
    Names chosen;
    for (const std::size_t i : plugin.Prefer(positions(c.available), positions(c.required), c.expected.size())) {
      chosen.push_back(plugin.List()[i].name);
    }
    EXPECT_EQ(chosen, c.expected);
  }
}

TEST(IntelOffer, AlwaysPrefersDistinctFreeDevices) {
  std::seed_seq seed{915};
  std::mt19937 random(seed);
  for (int round = 0; round < 300; ++round) {
    const auto policy = static_cast<IntelAllocationPolicy>(round % 3);
    const Offer offer = OfferIntel(Fake({.dev_count = 4}, {.shared_dev_num = 3, .allocation_policy = policy}));
    DevicePlugin::Positions available;
    DevicePlugin::Positions required;
    for (std::size_t i = 0; i < 12; ++i) {
      const auto draw = random() % 8;
      if (draw < 5) available.push_back(i);
      if (draw == 0) required.push_back(i);
    }
    const std::size_t count = required.size() + (random() % (available.size() - required.size() + 1));
    const DevicePlugin::Positions chosen = offer.plugins.at(0)->Prefer(available, required, count);
    ASSERT_EQ(chosen.size(), count);
    ASSERT_THAT(chosen, IsSubsetOf(available));
    ASSERT_THAT(chosen, IsSupersetOf(required));
  }
}

TEST(IntelOffer, CountsFractionsUnderTheResourceManager) {
  const IntelGpus gpus = Fake({.dev_count = 12, .tiles_per_dev = 2, .devs_per_node = 6, .dev_mem_size = {1 << 20}},
                              {.shared_dev_num = 2, .resource_manager = true});
  const Offer offer = OfferIntel(gpus);
  EXPECT_EQ(offer.amounts, (Resources{{"gpu.intel.com/millicores", {12'000}},
                                      {"gpu.intel.com/tiles", {24}},
                                      {"gpu.intel.com/memory.max", {24 << 20}}}));
  EXPECT_EQ(offer.labels.at("gpu.intel.com/gpu-numbers"), "0.1.10.11.2.3.4.5.6.7.8.9");
  EXPECT_EQ(offer.labels.at("gpu.intel.com/numa-gpu-map"), "0-0.1.2.3.4.5_1-10.11.6.7.8.9");
  EXPECT_EQ(offer.labels.at("gpu.intel.com/cards"), "card0.card1.card10.card11.card2.card3.card4.card5.card6.card7.c");
  EXPECT_EQ(offer.managed_cards.at(2), "card10");
  EXPECT_THAT(OfferIntel(Fake({.dev_count = 2})).managed_cards, IsEmpty());
}

TEST(IntelOffer, ContinuesALongLabel) {
  const Labels labels = OfferIntel(Fake({.dev_count = 25}, {.shared_dev_num = 2, .resource_manager = true})).labels;
  EXPECT_EQ(labels.at("gpu.intel.com/gpu-numbers"), "0.1.10.11.12.13.14.15.16.17.18.19.2.20.21.22.23.24.3.4.5.6.7.8");
  EXPECT_EQ(labels.at("gpu.intel.com/gpu-numbers2"), "Z.9");
}

TEST(IntelOffer, GivesPciLabelsAndNumaHintsToRealCardsOnly) {
  const Offer fake = OfferIntel(Fake({.dev_count = 2}));
  EXPECT_THAT(IntelPciLabels(Fake({.dev_count = 2}).cards), IsEmpty());
  EXPECT_EQ(fake.plugins.at(0)->List()[0].numa_node, -1);

  const IntelGpus gpus{.cards = {{.name = "card0", .device_id = "0x56c0", .pci_class = "0380", .numa_node = 1},
                                 {.name = "card1", .device_id = "0x56c0", .pci_class = "0380"}}};
  const Offer real = OfferIntel(gpus);
  EXPECT_EQ(IntelPciLabels(gpus.cards), (Labels{{"intel.feature.node.kubernetes.io/gpu", "true"},
                                                {"gpu.intel.com/device-id.0380-56c0.present", "true"},
                                                {"gpu.intel.com/device-id.0380-56c0.count", "2"},
                                                {"gpu.intel.com/family", "Flex_Series"},
                                                {"gpu.intel.com/product", "Flex_170"},
                                                {"gpu.intel.com/device.count", "2"}}));
  EXPECT_EQ(real.plugins.at(0)->List()[0].numa_node, 1);
}

TEST(IntelOffer, LinksEveryPairOfTilesOnce) {
  const FakedevSpec spec{.dev_count = 3, .tiles_per_dev = 2, .capabilities = {{"connection-topology", "FULL"}}};
  EXPECT_THAT(
      OfferIntel(Fake(spec)).labels,
      ElementsAre(
          Pair("xpumanager.intel.com/xe-links", "0.1-0.0_1.0-0.0_1.1-0.0_2.0-0.0_2.1-0.0_1.0-0.1_1.1-0.1_2.0-0.1"),
          Pair("xpumanager.intel.com/xe-links2", "Z_2.1-0.1_1.1-1.0_2.0-1.0_2.1-1.0_2.0-1.1_2.1-1.1_2.1-2.0")));
}

TEST(IntelOffer, DividesEachAppContainersAmountsAmongItsCards) {
  const std::string i915(kIntelI915), xe(kIntelXe), millicores = "gpu.intel.com/millicores";
  const PodTemplate pod{.containers = {{.kind = ContainerKind::kInit, .requests = {{i915, {1}}}},
                                       {.kind = ContainerKind::kSidecar, .requests = {{i915, {1}}}},
                                       {.requests = {{i915, {2}}, {millicores, {501}}, {"cpu", {4}}}},
                                       {.requests = {{millicores, {100}}}},
                                       {.requests = {{xe, {1}}}}}};
  const std::vector<DeviceRequest> expected{{"gpu.intel.com", 2, {{i915, {1}}, {millicores, {250}}}, 250},
                                            {"gpu.intel.com", 1, {{xe, {1}}}}};
  EXPECT_EQ(DeviceRequestsOf(pod), expected);
  EXPECT_TRUE(DeviceRequestsOf({}).empty());
}

}  // namespace
}  // namespace fakefleet
