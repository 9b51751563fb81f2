#include "fake_devices/intel/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

using ascii::IsAlphanumeric;

constexpr Amount kMillicoresPerCard{1000};

// Cards that an NFD rule knows by their PCI device IDs.
struct Model {
  std::string_view pci_class, device_ids, family, product;
};
constexpr std::array<Model, 6> kModels{{
    {.pci_class = "0380", .device_ids = "0bda", .family = "Max_Series", .product = "Max_1100"},
    {.pci_class = "0380", .device_ids = "0bd5", .family = "Max_Series", .product = "Max_1550"},
    {.pci_class = "0380", .device_ids = "0bd0 0bd6 0bd7 0bd9 0bdb", .family = "Max_Series"},
    {.pci_class = "0380", .device_ids = "56c0", .family = "Flex_Series", .product = "Flex_170"},
    {.pci_class = "0380", .device_ids = "56c1", .family = "Flex_Series", .product = "Flex_140"},
    {.pci_class = "0300",
     .device_ids = "5690 5691 5692 5693 5694 5695 5696 5697 56a0 56a1 56a2 56a3 56a4 56a5 56a6 56b0 56b1 56b2 56b3 "
                   "56ba 56bb 56bc 56bd",
     .family = "A_Series"},
}};

std::string Key(std::string_view name) { return fmt::format("{}{}", kIntelPrefix, name); }

// The device IDs of the cards of one PCI class, without their 0x.
std::vector<std::string> IdsOfClass(std::span<const IntelCard> cards, std::string_view pci_class) {
  std::vector<std::string> ids;
  for (const IntelCard& card : cards) {
    if (card.pci_class == pci_class && IsPciDeviceId(card.device_id)) ids.push_back(card.device_id.substr(2));
  }
  return ids;
}

// The longest start of `text` that fits in `room` and ends as a label must.
std::string_view Head(std::string_view text, std::size_t room) {
  text = text.substr(0, room);
  while (!text.empty() && !IsAlphanumeric(text.back())) text.remove_suffix(1);
  return text;
}

// A long value goes on in NAME2, NAME3 and so on, each starting with Z.
void AddInParts(Labels& labels, std::string_view name, std::string_view value) {
  for (int part = 1; !value.empty(); ++part) {
    const std::string_view lead = part == 1 ? "" : "Z";
    const std::string_view head = Head(value, kLongestLabelValue - lead.size());
    if (head.empty()) return;
    labels[Key(name) + (part == 1 ? "" : fmt::to_string(part))] = fmt::format("{}{}", lead, head);
    value.remove_prefix(head.size());
  }
}

}  // namespace

bool IsLabelWord(std::string_view text) {
  return !text.empty() && text.size() <= kLongestLabelValue && IsAlphanumeric(text.front()) &&
         IsAlphanumeric(text.back()) &&
         std::ranges::all_of(text, [](char c) { return IsAlphanumeric(c) || c == '-' || c == '_' || c == '.'; });
}

bool IsPciDeviceId(std::string_view text) {
  return text.size() == 6 && text.starts_with("0x") &&
         text.find_first_not_of("0123456789abcdef", 2) == std::string_view::npos;
}

Labels IntelPciLabels(std::span<const IntelCard> cards) {
  Labels labels;
  for (const std::string_view pci_class : {"0300", "0380"}) {
    const std::vector<std::string> ids = IdsOfClass(cards, pci_class);
    if (ids.empty()) continue;
    labels["intel.feature.node.kubernetes.io/gpu"] = "true";
    for (const std::string& id : ids) labels[Key(fmt::format("device-id.{}-{}.present", pci_class, id))] = "true";
    // The rule counts the whole class under the ID of its first card.
    labels[Key(fmt::format("device-id.{}-{}.count", pci_class, ids.front()))] = fmt::to_string(ids.size());
  }
  for (const Model& model : kModels) {
    const auto count = std::ranges::count_if(IdsOfClass(cards, model.pci_class), [&model](const std::string& id) {
      return model.device_ids.find(id) != std::string_view::npos;
    });
    if (count == 0) continue;
    labels[Key("family")] = model.family;
    if (model.product.empty()) continue;
    labels[Key("product")] = model.product;
    labels[Key("device.count")] = fmt::to_string(count);
  }
  return labels;
}

Resources FractionalAmounts(std::span<const IntelCard> cards) {
  Resources amounts;
  for (const IntelCard& card : cards) {
    if (card.has_virtual_functions) continue;
    amounts[Key("millicores")] += kMillicoresPerCard;
    amounts[Key("tiles")] += Amount{card.tiles};
    Amount& memory = amounts[Key("memory.max")];
    memory += std::min(card.memory_per_tile, (kLargestAmount - memory) / card.tiles) * card.tiles;
  }
  return amounts;
}

Labels LabelerLabels(std::span<const IntelCard> cards) {
  std::vector<std::string_view> names;
  std::vector<std::string_view> numbers;
  std::map<std::int32_t, std::vector<std::string_view>> by_numa_node;
  for (const IntelCard& card : cards) {
    if (card.has_virtual_functions) continue;
    names.emplace_back(card.name);
    numbers.push_back(names.back().substr(std::string_view("card").size()));
    if (card.numa_node >= 0) by_numa_node[card.numa_node].push_back(numbers.back());
  }
  if (names.empty()) return {};
  std::vector<std::string> groups;
  groups.reserve(by_numa_node.size());
  for (const auto& [node, members] : by_numa_node) {
    groups.push_back(fmt::format("{}-{}", node, fmt::join(members, ".")));
  }

  Labels labels;
  for (const auto& [name, amount] : FractionalAmounts(cards)) labels[name] = fmt::to_string(amount.value);
  labels[Key("cards")] = Head(fmt::to_string(fmt::join(names, ".")), kLongestLabelValue);
  AddInParts(labels, "gpu-numbers", fmt::to_string(fmt::join(numbers, ".")));
  AddInParts(labels, "numa-gpu-map", fmt::to_string(fmt::join(groups, "_")));
  return labels;
}

Labels XeLinkLabels(std::string_view sidecar_file) {
  Labels labels;
  while (!sidecar_file.empty()) {
    const std::string_view line = ascii::TakeUntil(sidecar_file, '\n');
    const std::size_t equals = line.find('=');
    if (!line.starts_with(kXeLinksLabel) || equals == std::string_view::npos) continue;
    const std::string_view key = line.substr(0, equals);
    const std::string_view value = line.substr(equals + 1);
    if (IsLabelWord(key.substr(key.find('/') + 1)) && IsLabelWord(value)) labels[std::string(key)] = value;
  }
  return labels;
}

}  // namespace fakefleet
