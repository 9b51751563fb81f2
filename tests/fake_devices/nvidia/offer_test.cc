#include "fake_devices/nvidia/offer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "fake_devices/nvidia/state.h"

namespace fakefleet {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum MigStrategy;
using Way = GpuSharing::Way;
using Counts = std::map<std::string, int>;

NvidiaGpus TwoA100s(MigStrategy strategy, MigConfig config = {}, GpuSharing sharing = {}) {
  return {.product = "NVIDIA-A100-SXM4-40GB",
          .count = 2,
          .mig_strategy = strategy,
          .mig_config = std::move(config),
          .plugin_config = {.sharing = std::move(sharing)}};
}

GpuSharing Shared(Way way, std::int64_t replicas, bool renamed = false, std::string resource = "nvidia.com/gpu") {
  return {.way = way, .rename_by_default = renamed, .resources = {{std::move(resource), replicas}}};
}

Offer OfferIn(const NvidiaGpus& gpus, const NvidiaState& state, Labels labels = {}) {
  labels.emplace("feature.node.kubernetes.io/pci-10de.present", "true");
  return OfferNvidia(gpus, state, std::make_shared<const PcieTree>(PcieLayout{}, gpus.count, 0), labels);
}

Offer OfferOf(const NvidiaGpus& gpus, Labels labels = {}) {
  return OfferIn(gpus, InitialState(gpus), std::move(labels));
}

// By short name.
Counts Healthy(const Offer& offer) {
  Counts counts;
  for (const auto& plugin : offer.plugins) {
    for (const Device& device : plugin->List()) {
      if (device.healthy) ++counts[device.resource.substr(device.resource.find('/') + 1)];
    }
  }
  return counts;
}

std::string_view LabelOf(const Offer& offer, const std::string& key) {
  return FindLabel(offer.labels, "nvidia.com/" + key).value_or("absent");
}

struct OfferCase {
  const char* name;
  NvidiaGpus gpus;
  Counts healthy;
  Labels labels;
  std::string complaint;
};

void ExpectOffers(const std::vector<OfferCase>& cases) {
  for (const OfferCase& c : cases) {
    SCOPED_TRACE(c.name);
    const Offer offer = OfferOf(c.gpus);
    EXPECT_EQ(Healthy(offer), c.healthy);
    EXPECT_EQ(offer.gpus, kWholeCard * c.gpus.count);
    for (const auto& [key, value] : c.labels) EXPECT_EQ(LabelOf(offer, key), value) << key;
    EXPECT_EQ(offer.complaints.size(), c.complaint.empty() ? 0 : 1);
    for (const std::string& complaint : offer.complaints) EXPECT_THAT(complaint, HasSubstr(c.complaint));
  }
}

TEST(NvidiaOffer, FollowsTheMigStrategy) {
  const MigConfig half{"half", {{{.devices = {{1}}, .enabled = true, .instances = {{"3g.20gb", 2}}}}}};
  ExpectOffers({
      {"whole",
       TwoA100s(kSingle),
       {{"gpu", 2}},
       {{"gpu.memory", "40960"}, {"cuda.driver.rev", "07"}, {"mig.capable", "true"}}},
      {"single",
       TwoA100s(kSingle, {"all-2g.10gb"}),
       {{"gpu", 6}},
       {{"gpu.product", "NVIDIA-A100-SXM4-40GB-MIG-2g.10gb"}, {"gpu.count", "6"}, {"gpu.multiprocessors", "28"}}},
      {"mixed",
       TwoA100s(kMixed, half),
       {{"gpu", 1}, {"mig-3g.20gb", 2}},
       {{"gpu.count", "2"}, {"gpu.replicas", "1"}, {"mig-3g.20gb.slices.gi", "3"}}},
      {"media", TwoA100s(kMixed, {"all-1g.5gb.me"}), {{"mig-1g.5gb.me", 2}}, {{"gpu.replicas", "0"}}},
      {"none", TwoA100s(kNone, {"all-1g.5gb"}), {{"gpu", 2}}, {{"mig.strategy", "absent"}}, "offered whole"},
      {"two profiles",
       TwoA100s(kSingle, {"all-balanced"}),
       {},
       {{"gpu.count", "0"}, {"mig.config.state", "success"}},
       "more than one MIG device type"},
      {"empty",
       TwoA100s(kSingle, {"all-enabled"}),
       {},
       {{"gpu.product", "NVIDIA-A100-SXM4-40GB-MIG-INVALID"}},
       "has no MIG devices configured"},
      {"some cards", TwoA100s(kSingle, half), {}, {}, "same migEnabled value"},
      {"unknown name",
       TwoA100s(kSingle, {"all-2g.11gb"}),
       {{"gpu", 2}},
       {{"mig.config.state", "failed"}},
       "selected mig-config not present"},
      {"wrong model",
       TwoA100s(kMixed, {"all-2g.20gb"}),
       {{"gpu", 2}},
       {{"mig.config.state", "failed"}},
       "selected mig-config not present"},
      {"no MIG",
       {.product = "Tesla-T4", .count = 1, .mig_config = {"all-1g.5gb"}},
       {{"gpu", 1}},
       {{"mig.config.state", "absent"}},
       "has no MIG"},
      {"unknown product",
       {.product = "X1", .count = 3, .driver = "580.82.07"},
       {{"gpu", 3}},
       {{"gpu.product", "X1"}, {"gpu.memory", "absent"}, {"cuda.runtime-version.full", "13.0"}}},
  });
}

TEST(NvidiaOffer, SharesOrRefuses) {
  ExpectOffers({
      {"sliced",
       TwoA100s(kNone, {}, Shared(Way::kTimeSlicing, 4)),
       {{"gpu", 8}},
       {{"gpu.product", "NVIDIA-A100-SXM4-40GB-SHARED"}, {"gpu.count", "2"}, {"gpu.replicas", "4"}}},
      {"renamed",
       TwoA100s(kNone, {}, Shared(Way::kMps, 48, true)),
       {{"gpu.shared", 96}},
       {{"gpu.product", "NVIDIA-A100-SXM4-40GB"}, {"gpu.sharing-strategy", "mps"}, {"mps.capable", "true"}}},
      {"sliced instances",
       TwoA100s(kMixed, {"all-balanced"}, Shared(Way::kTimeSlicing, 3, false, "mig-3g.20gb")),
       {{"mig-1g.5gb", 4}, {"mig-2g.10gb", 2}, {"mig-3g.20gb", 6}}},
      {"one replica", TwoA100s(kNone, {}, Shared(Way::kTimeSlicing, 1)), {}, {{"gpu.count", "absent"}}, "must be >= 2"},
      {"nothing listed", TwoA100s(kNone, {}, {.way = Way::kMps}), {}, {}, "no resources specified"},
      {"MPS and mixed", TwoA100s(kMixed, {}, Shared(Way::kMps, 2)), {}, {}, "not supported with MPS"},
      {"MPS on instances", TwoA100s(kSingle, {"all-3g.20gb"}, Shared(Way::kMps, 2)), {}, {}, "not supported with MPS"},
      {"too many clients", TwoA100s(kNone, {}, Shared(Way::kMps, 49)), {}, {}, "49 > 48"},
      {"absurd", TwoA100s(kNone, {}, Shared(Way::kTimeSlicing, INT64_MAX)), {}, {}, "not modelled"},
  });
}

TEST(NvidiaOffer, LimitsRequestsToOneByDefaultOnlyUnderMps) {
  const auto error = [](GpuSharing sharing) {
    return OfferOf(TwoA100s(kNone, {}, std::move(sharing))).plugins.at(0)->Allocate({0, 1});
  };
  EXPECT_EQ(error(Shared(Way::kTimeSlicing, 2)), std::nullopt);
  EXPECT_THAT(error(Shared(Way::kMps, 2)).value_or(""), HasSubstr("shared resources is 1; found 2"));
  GpuSharing allowed = Shared(Way::kMps, 2);
  allowed.fail_requests_greater_than_one = false;
  EXPECT_EQ(error(allowed), std::nullopt);
}

TEST(NvidiaOffer, GoesByTheNodesLabels) {
  NvidiaGpus gpus = TwoA100s(kSingle);
  gpus.plugin_configs["four"].sharing = Shared(Way::kTimeSlicing, 4);
  EXPECT_EQ(Healthy(OfferOf(gpus, {{"nvidia.com/device-plugin.config", "four"}})), (Counts{{"gpu", 8}}));
  const Labels obstacles{{"nvidia.com/device-plugin.config", "five"},
                         {"nvidia.com/gpu.deploy.operands", "false"},
                         {"nvidia.com/gpu.deploy.device-plugin", "false"},
                         {"feature.node.kubernetes.io/pci-10de.present", "false"}};
  for (const auto& label : obstacles) {
    const Offer offer = OfferOf(gpus, {label});
    EXPECT_TRUE(offer.plugins.empty()) << label.first;
    EXPECT_THAT(offer.complaints, ElementsAre(HasSubstr(label.first)));
  }
}

TEST(NvidiaHealth, MarksOneIdOfTheCard) {
  const NvidiaGpus gpus = TwoA100s(kNone, {}, Shared(Way::kTimeSlicing, 4));
  const NvidiaState state = AfterXid(gpus, AfterXid(gpus, InitialState(gpus), 0, 31), 1, 79);
  EXPECT_EQ(Healthy(OfferIn(gpus, state)), (Counts{{"gpu", 7}}));
  EXPECT_EQ(AfterPluginRestart(state), InitialState(gpus));
  EXPECT_FALSE(IsCriticalXid({.disabled_health_checks = "48, 79"}, 79));
  EXPECT_FALSE(IsCriticalXid({.disabled_health_checks = "ALL"}, 48));
  EXPECT_TRUE(IsCriticalXid({.disabled_health_checks = "all", .enabled_health_checks = "31"}, 31));
}

TEST(MigChange, TakesSevenMinutesWithoutGpusAndClearsXids) {
  const NvidiaGpus gpus = TwoA100s(kSingle);
  NvidiaState state = StartMigChange(gpus, AfterXid(gpus, InitialState(gpus), 0, 79), {"all-2g.10gb"}, {});
  EXPECT_EQ(LabelOf(OfferIn(gpus, state), "mig.config.state"), "pending");
  EXPECT_EQ(LabelOf(OfferIn(gpus, state), "gpu.deploy.device-plugin"), "paused-for-mig-change");
  EXPECT_EQ(Healthy(OfferIn(gpus, state)), Counts{});
  EXPECT_EQ(TimeToNextMigStep(state), 6min + 30s);
  state = AfterMigStep(state);
  EXPECT_EQ(LabelOf(OfferIn(gpus, state), "mig.config.state"), "success");
  EXPECT_EQ(Healthy(OfferIn(gpus, state)), Counts{});
  EXPECT_EQ(TimeToNextMigStep(state), 30s);
  state = AfterMigStep(state);
  EXPECT_EQ(Healthy(OfferIn(gpus, state)), (Counts{{"gpu", 6}}));
  EXPECT_EQ(TimeToNextMigStep(state), std::nullopt);
}

TEST(MigChange, FailsOnWhatIsInUseAndRollsNothingBack) {
  struct Case {
    const char *name, *from, *to, *busy, *outcome;
    bool takes_time;
    Counts healthy;
  };
  const std::vector<Case> cases = {
      {"in place", "all-7g.40gb", "all-7g.40gb", "MIG-0-7g.40gb-0", "success", false, {{"mig-7g.40gb", 2}}},
      {"unknown", "all-disabled", "nothing", "GPU-0", "failed", false, {{"gpu", 2}}},
      {"a busy card", "all-disabled", "all-7g.40gb", "GPU-1::3", "failed", true, {{"gpu", 2}}},
      {"a busy instance",
       "all-7g.40gb",
       "all-3g.20gb",
       "MIG-1-7g.40gb-0",
       "failed",
       true,
       {{"mig-3g.20gb", 2}, {"mig-7g.40gb", 1}}},
      {"another vendor's device", "all-7g.40gb", "all-disabled", "card0-0", "success", true, {{"gpu", 2}}},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const NvidiaGpus gpus = TwoA100s(kMixed, {c.from});
    NvidiaState state = StartMigChange(gpus, InitialState(gpus), {c.to}, {c.busy});
    EXPECT_EQ(TimeToNextMigStep(state).has_value(), c.takes_time);
    while (TimeToNextMigStep(state)) state = AfterMigStep(state);
    EXPECT_EQ(LabelOf(OfferIn(gpus, state), "mig.config.state"), c.outcome);
    EXPECT_EQ(Healthy(OfferIn(gpus, state)), c.healthy);
  }
}

}  // namespace
}  // namespace fakefleet
