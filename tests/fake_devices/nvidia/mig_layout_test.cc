#include "fake_devices/nvidia/mig_layout.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "fake_devices/nvidia/names.h"
#include "models/core/random.h"

namespace fakefleet {
namespace {

TEST(GpuCatalogue, FindsModelsAndSmSharesUnderEverySpelling) {
  const GpuModel* a100 = FindGpuModel("NVIDIA-A100-SXM4-40GB");
  ASSERT_NE(a100, nullptr);
  EXPECT_EQ(FindGpuModel("NVIDIA A100-SXM4-40GB"), a100);
  EXPECT_EQ(FindGpuModel("A100-SXM4-40GB"), a100);
  EXPECT_EQ(FindGpuModel("NVIDIA-A100"), nullptr);
  EXPECT_EQ(a100->MigSmShare("2g.10gb"), 28.0 / 108);
  EXPECT_EQ(a100->MigSmShare("1g.5gb.me"), 14.0 / 108);
  EXPECT_EQ(a100->MigSmShare("2g.20gb"), std::nullopt);
}

TEST(MigLayout, FollowsTheGeometryRatherThanSums) {
  struct Case {
    const char *name, *product;
    MigCounts counts;
    bool fits;
  };
  const std::vector<Case> cases = {
      {"nine memory slices", "A100-SXM4-40GB", {{"3g.20gb", 2}, {"1g.5gb", 1}}, false},
      {"only with the 3g at 4", "A100-SXM4-40GB", {{"3g.20gb", 1}, {"2g.10gb", 2}}, true},
      {"no 1g starts at 7", "A100-SXM4-40GB", {{"1g.5gb", 7}, {"1g.5gb+me", 1}}, false},
      {"a double 1g takes the last slice", "A100-SXM4-40GB", {{"1g.5gb", 6}, {"1g.10gb", 1}}, true},
      {"no 2g starts at 6", "H100-80GB-HBM3", {{"4g.40gb", 1}, {"2g.20gb", 2}}, false},
      {"1g.10gb is double on 40 GB", "A100-SXM4-40GB", {{"1g.10gb", 5}}, false},
      {"and single on 80 GB", "A100-SXM4-80GB", {{"1g.10gb", 7}}, true},
      {"one set of media engines", "A30", {{"1g.6gb+me", 1}, {"2g.12gb+me", 1}}, false},
      {"another model's profile", "H200", {{"1g.5gb", 1}}, false},
  };
  for (const Case& c : cases)
    EXPECT_EQ(PlaceInstances(*FindGpuModel(c.product), c.counts).has_value(), c.fits) << c.name;
}

TEST(MigLayout, EveryStandardNameFitsItsOwnModel) {
  for (const GpuModel& model : GpuModels()) {
    for (const MigProfile& profile : model.mig_profiles) {
      for (const std::string& name : {"all-" + DottedProfile(profile.name), std::string("all-balanced")}) {
        const MigOutcome outcome = ApplyMigEntries(model, StandardMigEntries(model, name).value(), MigLayout(1), {});
        EXPECT_EQ(outcome.error, "") << model.product << " " << name;
        EXPECT_FALSE(outcome.layout[0].instances.empty());
      }
    }
  }
}

// Whether any choice of a listed start for each instance covers no memory slice twice.
bool FitsByBruteForce(const std::vector<const MigProfile*>& instances) {
  std::set<std::multiset<int>> coverings{{}};
  for (const MigProfile* profile : instances) {
    std::set<std::multiset<int>> longer;
    for (const std::multiset<int>& before : coverings) {
      for (int start = 0; start < 8; ++start) {
        std::multiset<int> slices = before;
        for (int i = 0; i < profile->memory_slices; ++i) slices.insert(start + i);
        if ((profile->starts >> start) % 2 == 1 && std::ranges::adjacent_find(slices) == slices.end())
          longer.insert(slices);
      }
    }
    coverings = longer;
  }
  const auto within_most = [&](const MigProfile* p) { return std::ranges::count(instances, p) <= p->most; };
  const auto has_media = [](const MigProfile* p) { return p->name.ends_with("+me"); };
  return !coverings.empty() && std::ranges::all_of(instances, within_most) &&
         std::ranges::count_if(instances, has_media) <= 1;
}

void ExpectWithinTheCard(const GpuModel& model, const std::vector<MigPlacement>& placements) {
  std::set<int> slices;
  int compute_slices = 0;
  for (const auto& [profile, start] : placements) {
    EXPECT_EQ((profile->starts >> start) % 2, 1);
    EXPECT_LE(start + profile->memory_slices, model.mig_profiles.back().memory_slices);
    for (int i = 0; i < profile->memory_slices; ++i) EXPECT_TRUE(slices.insert(start + i).second) << "an overlap";
    compute_slices += profile->compute_slices;
  }
  EXPECT_LE(compute_slices, model.mig_profiles.back().compute_slices);
}

TEST(MigLayout, NeverOverlapsAndAgreesWithBruteForce) {
  for (const GpuModel& model : GpuModels()) {
    for (int seed = 0; seed < 150 && !model.mig_profiles.empty(); ++seed) {
      SCOPED_TRACE(fmt::format("{}, seed {}", model.product, seed));
      RandomStream random(seed, "mig", model.product);
      std::vector<const MigProfile*> instances(1 + random.Below(7));
      MigCounts counts;
      for (const MigProfile*& profile : instances) {
        profile = &model.mig_profiles[random.Below(1 + random.Below(model.mig_profiles.size()))];  // Mostly small ones.
        ++counts[std::string(profile->name)];
      }
      const auto placements = PlaceInstances(model, counts);
      ASSERT_EQ(placements.has_value(), FitsByBruteForce(instances));
      if (!placements) continue;
      EXPECT_EQ(placements->size(), instances.size());
      ExpectWithinTheCard(model, *placements);
    }
  }
}

}  // namespace
}  // namespace fakefleet
