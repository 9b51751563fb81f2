#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "fake_devices/intel/offer.h"

namespace fakefleet {
namespace {

constexpr std::int64_t kMillicoresOfACard = 1000;

// A long value continues in KEY2, KEY3 and so on, each with a Z in front.
std::string JoinedLabel(const Labels& labels, std::string_view key) {
  std::string joined(FindLabel(labels, key).value_or(""));
  for (int part = 2;; ++part) {
    const std::optional<std::string_view> more = FindLabel(labels, fmt::format("{}{}", key, part));
    if (!more) return joined;
    joined += more->substr(more->starts_with('Z') ? 1 : 0);
  }
}

std::vector<std::string> LabelledCards(const Labels& labels) {
  std::string list = JoinedLabel(labels, "gpu.intel.com/gpu-numbers");
  const std::string prefix = list.empty() ? "" : "card";
  if (list.empty()) list = FindLabel(labels, "gpu.intel.com/cards").value_or("");
  std::vector<std::string> cards;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find('.', start), list.size());
    std::string card = prefix + list.substr(start, end - start);
    if (end > start && std::ranges::find(cards, card) == cards.end()) cards.push_back(std::move(card));
    start = end + 1;
  }
  return cards;
}

}  // namespace

std::vector<IntelCard> IntelCardsOnBus(const Labels& labels) {
  constexpr std::string_view kStem = "gpu.intel.com/device-id.";
  std::vector<IntelCard> cards;
  const auto add = [&cards](std::optional<std::string_view> count, IntelCard card) {
    for (std::int64_t left = LeadingCount(count).value_or(0); left > 0 && std::ssize(cards) < kMostDevices; --left) {
      card.name = fmt::format("card{}", cards.size());
      cards.push_back(card);
    }
  };
  for (auto label = labels.lower_bound(kStem); label != labels.end() && label->first.starts_with(kStem); ++label) {
    const std::string rest = label->first.substr(kStem.size());
    if (rest.size() != std::string_view("0380-56c0.count").size() || !rest.ends_with(".count")) continue;
    add(label->second, {.device_id = "0x" + rest.substr(5, 4), .pci_class = rest.substr(0, 4)});
  }
  if (cards.empty()) add(FindLabel(labels, "gpu.intel.com/device.count"), {});
  return cards;
}

// The plugin shares all its cards alike, and may pass some over: a PF that has VFs, or a card that an ID list excludes.
std::int64_t IntelCardsBehind(std::int64_t shares, const Labels& labels) {
  for (std::int64_t cards = std::min(shares, std::ssize(IntelCardsOnBus(labels))); cards > 0; --cards) {
    if (shares % cards == 0) return cards;
  }
  return shares;
}

void InferIntel(std::vector<StatedCount>& all, const NodeTemplate& node, InferredDevices& into) {
  into.labelled_cards += std::ssize(IntelCardsOnBus(node.labels));
  // These come from labels, and no plugin lists them.
  std::erase_if(all, [](const StatedCount& count) { return std::ranges::count(kIntelAmounts, count.resource) > 0; });
  const std::vector<StatedCount> counts = TakeGpuCounts(all, "intel");
  if (counts.empty()) return;
  std::int64_t total = 0;
  for (const StatedCount& count : counts) total += count.capacity;
  const std::int64_t millicores = AmountOf(node.allocatable, kIntelMillicores).value;

  std::vector<std::string> cards = LabelledCards(node.labels);
  if (millicores > 0) into.managed_cards = cards;
  if (cards.empty()) {
    const std::int64_t count = millicores >= kMillicoresOfACard ? std::min(total, millicores / kMillicoresOfACard)
                                                                : IntelCardsBehind(total, node.labels);
    for (std::int64_t number = 0; number < count; ++number)
      cards.push_back(fmt::format("card{}", into.first_card + number));
  }
  into.cards += std::ssize(cards);
  if (total == 0) return;

  const std::int64_t sharers = (total + std::ssize(cards) - 1) / std::ssize(cards);
  std::int64_t next = 0;
  for (const StatedCount& count : counts) {
    if (count.capacity == 0) continue;
    std::vector<Device>& devices = into.by_resource.emplace_back();
    devices.reserve(static_cast<std::size_t>(count.capacity));
    for (std::int64_t number = 0; number < count.capacity; ++number, ++next) {
      const std::string& card = cards[static_cast<std::size_t>(next / sharers)];
      devices.push_back({.resource = std::string(count.resource),
                         .name = fmt::format("{}-{}", card, next % sharers),
                         .card = card,
                         .share = kWholeCard / sharers,
                         .healthy = number < count.allocatable});
    }
  }
}

}  // namespace fakefleet
