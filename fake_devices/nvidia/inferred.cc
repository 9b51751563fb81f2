#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "fake_devices/nvidia/names.h"
#include "fake_devices/nvidia/offer.h"
#include "models/hardware/gpu_catalogue.h"

namespace fakefleet {
namespace {

constexpr std::string_view kSharedResource = ".shared";
constexpr std::string_view kSharedProduct = "-SHARED";
constexpr std::string_view kMigResource = "nvidia.com/mig-";
constexpr std::string_view kMigProduct = "-MIG-";
constexpr std::string_view kProductLabel = "nvidia.com/gpu.product";

// A resource, as so many whole cards or MIG instances that are each listed `replicas` times.
struct Units {
  StatedCount count;
  std::string_view profile;  // Empty for whole cards.
  std::int64_t replicas = 1, most_on_a_card = 1;
  GpuShare share = kWholeCard;
  std::vector<std::int64_t> cards;  // Of each unit.

  [[nodiscard]] std::int64_t size() const { return count.capacity / replicas; }
};

std::string_view WithoutSuffix(std::string_view suffix, std::string_view text) {
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

// Label keys never gain .shared.
std::optional<std::string_view> LabelOf(std::string_view resource, std::string_view suffix, const Labels& labels) {
  return FindLabel(labels, std::string(WithoutSuffix(kSharedResource, resource)).append(suffix));
}

// Labels that the capacity contradicts are stale, and are passed over.
std::int64_t ReplicasOf(const StatedCount& count, const Labels& labels) {
  const std::optional<std::int64_t> units = LeadingCount(LabelOf(count.resource, ".count", labels));
  const std::optional<std::int64_t> replicas = LeadingCount(LabelOf(count.resource, ".replicas", labels));
  if (count.capacity == 0 || units == count.capacity) return 1;
  if (replicas && count.capacity % *replicas == 0) return *replicas;
  const bool is_shared = count.resource.ends_with(kSharedResource) ||
                         LabelOf(count.resource, ".product", labels).value_or("").ends_with(kSharedProduct);
  return is_shared && units && count.capacity % *units == 0 ? count.capacity / *units : 1;
}

std::string_view ProfileOf(std::string_view resource, std::string_view product) {
  if (resource.starts_with(kMigResource)) return WithoutSuffix(kSharedResource, resource).substr(kMigResource.size());
  const std::size_t mark = product.find(kMigProduct);
  if (mark == std::string_view::npos) return {};
  const std::string_view profile = product.substr(mark + kMigProduct.size());
  return LeadingCount(profile) ? profile : std::string_view{};
}

// The node's own model if it has the profile, else any that does.
const GpuModel* ModelWith(std::string_view profile, std::string_view product) {
  const auto has_profile = [&](const GpuModel& model) { return model.FindMigProfile(profile) != nullptr; };
  if (const GpuModel* own = FindGpuModel(product); own != nullptr && has_profile(*own)) return own;
  const auto other = std::ranges::find_if(GpuModels(), has_profile);
  return other == GpuModels().end() ? nullptr : &*other;
}

void SizeInstances(Units& units, std::string_view product) {
  constexpr std::int64_t kUsualSlices = 7;
  const GpuModel* model = ModelWith(units.profile, product);
  const std::int64_t of_a_card = model != nullptr ? model->mig_profiles.back().compute_slices : kUsualSlices;
  const std::int64_t slices = std::min(LeadingCount(units.profile).value_or(1), of_a_card);
  units.share = kWholeCard / of_a_card * slices;
  units.most_on_a_card = model != nullptr ? model->FindMigProfile(units.profile)->most : of_a_card / slices;
}

// Labels do not say which card holds which instance. Layouts are mostly alike on all cards, so the largest go first,
// each on the emptiest card, and a card is added only when none has room. Returns the number of cards.
std::int64_t PlaceOnCards(std::span<Units> resources, std::int64_t known_cards) {
  std::vector<Units*> largest_first;
  for (Units& units : resources) largest_first.push_back(&units);
  std::ranges::sort(largest_first, [](const Units* a, const Units* b) {
    return std::pair(b->share, a->count.resource) < std::pair(a->share, b->count.resource);
  });
  std::vector<GpuShare> used(static_cast<std::size_t>(known_cards));
  for (Units* units : largest_first) {
    const std::int64_t most = units->most_on_a_card;
    if (known_cards == 0 && used.empty()) used.resize(static_cast<std::size_t>((units->size() + most - 1) / most));
    for (std::int64_t unit = 0; unit < units->size(); ++unit) {
      auto card = std::ranges::min_element(used);
      if (card == used.end() || *card + units->share > kWholeCard) card = used.emplace(used.end());
      *card += units->share;
      units->cards.push_back(card - used.begin());
    }
    std::ranges::sort(units->cards);
  }
  return std::ssize(used);
}

std::vector<Device> DevicesOf(const Units& units, std::int64_t first_card, const NvidiaState& state) {
  std::vector<Device> devices;
  devices.reserve(static_cast<std::size_t>(units.count.capacity));
  for (auto unit = units.cards.begin(); unit != units.cards.end(); ++unit) {
    const auto gpu = static_cast<std::size_t>(first_card + *unit);
    const auto number_on_card = static_cast<std::int32_t>(unit - std::ranges::lower_bound(units.cards, *unit));
    const std::string card = GpuName(gpu);
    const std::string name = units.profile.empty() ? card : MigInstanceName(gpu, units.profile, number_on_card);
    for (std::int64_t replica = 0; replica < units.replicas; ++replica) {
      devices.push_back({.resource = std::string(units.count.resource),
                         .name = units.replicas == 1 ? name : ReplicaName(name, replica),
                         .card = card,
                         .share = units.share / units.replicas,
                         .healthy = std::ssize(devices) < units.count.allocatable &&
                                    !state.failed_gpus.contains(static_cast<std::int32_t>(gpu))});
    }
  }
  return devices;
}

std::string DriverOf(const Labels& labels) {
  if (const auto full = FindLabel(labels, "nvidia.com/cuda.driver-version.full")) return std::string(*full);
  std::string driver;
  for (const std::string_view key :
       {"nvidia.com/cuda.driver.major", "nvidia.com/cuda.driver.minor", "nvidia.com/cuda.driver.rev"}) {
    const std::string_view part = FindLabel(labels, key).value_or("");
    if (part.empty()) break;
    driver.append(driver.empty() ? "" : ".").append(part);
  }
  return driver;
}

}  // namespace

void InferNvidia(std::vector<StatedCount>& all, const Machine& machine, InferredDevices& into) {
  const std::vector<StatedCount> counts = TakeGpuCounts(all, "nvidia");
  const Labels& labels = machine.group().node.labels;
  const std::string_view product = WithoutSuffix(kSharedProduct, FindLabel(labels, kProductLabel).value_or(""));
  const std::size_t mig_mark = product.find(kMigProduct);
  const std::string_view card_product = product.substr(0, mig_mark);
  const bool has_renamed_replicas = std::ranges::any_of(
      counts, [](const StatedCount& count) { return count.resource == "nvidia.com/gpu.shared" && count.capacity > 0; });
  std::vector<Units> resources;
  for (const StatedCount& count : counts) {
    if (count.capacity == 0) continue;
    Units& units = resources.emplace_back(Units{.count = count, .profile = ProfileOf(count.resource, product)});
    if (count.resource != kNvidiaGpu || !has_renamed_replicas) units.replicas = ReplicasOf(count, labels);
    if (!units.profile.empty()) SizeInstances(units, card_product);
  }

  // Under the single strategy, gpu.count counts instances.
  const std::int64_t known_cards =
      mig_mark == std::string_view::npos ? LeadingCount(FindLabel(labels, "nvidia.com/gpu.count")).value_or(0) : 0;
  into.labelled_cards += known_cards;
  if (counts.empty()) return;
  const std::int64_t cards = PlaceOnCards(resources, known_cards);
  if (cards == 0) return;
  for (const Units& units : resources)
    into.by_resource.push_back(DevicesOf(units, into.first_card, machine.state().nvidia));
  into.cards += cards;
  if (into.hardware->nvidia) return;
  auto hardware = std::make_shared<Hardware>(*into.hardware);
  hardware->nvidia = NvidiaGpus{.product = std::string(card_product),
                                .count = static_cast<std::int32_t>(cards),
                                .driver = DriverOf(labels),
                                .mig_manager_enabled = false};
  into.hardware = std::move(hardware);
}

}  // namespace fakefleet
