#include "models/kube/resources.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace fakefleet {

Amount AmountOf(const Resources& resources, std::string_view name) {
  const auto found = resources.find(name);
  return found == resources.end() ? Amount{} : found->second;
}

bool IsExtendedResource(std::string_view name) {
  return name.find('/') != std::string_view::npos && name.find("kubernetes.io/") == std::string_view::npos &&
         !name.starts_with("requests.");
}

std::string FormatQuantity(std::string_view resource, Amount amount) {
  const std::int64_t value = amount.value;
  if (resource == kCpu) return value % 1000 == 0 ? fmt::to_string(value / 1000) : fmt::format("{}m", value);
  if (value != 0 && !IsExtendedResource(resource) && resource != kPods) {
    constexpr std::array<std::pair<std::int64_t, std::string_view>, 6> kSuffixes{{{1LL << 40, "Ti"},
                                                                                  {1LL << 30, "Gi"},
                                                                                  {1LL << 20, "Mi"},
                                                                                  {1'000'000'000, "G"},
                                                                                  {1'000'000, "M"},
                                                                                  {1LL << 10, "Ki"}}};
    for (const auto& [size, suffix] : kSuffixes) {
      if (value % size == 0) return fmt::format("{}{}", value / size, suffix);
    }
  }
  return fmt::to_string(value);
}

std::string CanonicalQuantity(std::string_view resource, Amount amount) {
  constexpr std::string_view kSuffixes = "kMGTPE";
  std::string text = FormatQuantity(resource, amount);
  std::size_t next = kSuffixes.find(text.back()) + 1;  // 0 if it has none of them.
  if (next > 0) text.pop_back();
  for (; text.ends_with("000"); ++next) text.resize(text.size() - 3);
  return next > 0 ? text + kSuffixes[next - 1] : text;
}

}  // namespace fakefleet
