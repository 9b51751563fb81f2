#include <algorithm>

#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

std::optional<Location> ClaimedNames::Claim(std::string_view kind, std::string_view name, const Location& place) {
  const std::size_t size = kind.size() + 1 + name.size();
  auto* const key = static_cast<char*>(memory_.allocate(size, 1));
  std::ranges::copy(kind, key);
  key[kind.size()] = ' ';
  std::ranges::copy(name, key + kind.size() + 1);

  if (files_.empty() || files_.back() != place.file) files_.push_back(place.file);
  const Place own{.file = static_cast<std::uint32_t>(files_.size() - 1), .line = place.line};
  const auto [first, is_new] = places_.try_emplace({key, size}, own);
  if (is_new) return std::nullopt;
  return Location{.file = files_[first->second.file], .line = first->second.line};
}

}  // namespace fakefleet
