#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fakefleet {

struct RequestRate {
  double per_second = 0;
  std::int32_t burst = 0;
  bool operator==(const RequestRate&) const = default;
};

// Each controller of kube-controller-manager has this rate to itself.
inline constexpr RequestRate kControllerManagerRate{.per_second = 20, .burst = 30};

// The client through which a controller creates pods. Jobs whose clients have one name share its rate limit.
struct ApiClient {
  std::string_view name;                // A literal.
  std::optional<RequestRate> own_rate;  // An operator's. Absent: the controller manager's.
  bool operator==(const ApiClient&) const = default;
};

}  // namespace fakefleet
