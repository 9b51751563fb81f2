#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fakefleet {

// A Kubernetes quantity, by its size and sign. Sizes round up, and stop at the largest 64-bit integer.
struct ParsedQuantity {
  std::int64_t units = 0, thousandths = 0;  // The same size in two scales.
  bool negative = false;
  bool operator==(const ParsedQuantity&) const = default;
};

// `500m`, `1.5Gi`, `1e3`: what resource.ParseQuantity accepts, with exact arithmetic. So `.`, `+` and a bare
// `Mi` are 0. Only an exponent beyond 32 bits, which Kubernetes wraps around, is refused here and not there.
std::optional<ParsedQuantity> ParseQuantity(std::string_view text);

}  // namespace fakefleet
