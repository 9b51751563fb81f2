#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

// What a policy's name tells of it, in whichever order its parts are written.
namespace fakefleet {

inline bool PolicyIsAnyOf(std::string_view policy, std::initializer_list<std::string_view> parts) {
  const std::string joined = std::string("+").append(policy).append("+");
  return std::ranges::any_of(parts, [&](std::string_view part) {
    return joined.find(std::string("+").append(part).append("+")) != std::string::npos;
  });
}

inline bool PolicyPacks(std::string_view policy) {
  return PolicyIsAnyOf(policy, {"binpack", "topology", "best-fit", "gpu-packing", "fgd"});
}

inline bool PolicyKeepsQuotas(std::string_view policy) { return PolicyIsAnyOf(policy, {"kueue", "volcano"}); }

// Whether its discipline is kube-scheduler's own, which knows nothing of jobs. Behind Kueue, that must be named.
inline bool PolicyGoesPodByPod(std::string_view policy) {
  if (PolicyIsAnyOf(policy, {"kueue"}) && std::ranges::count(policy, '+') < 2) return false;
  return !PolicyIsAnyOf(policy, {"gang", "coscheduling", "volcano", "fifo", "first-fit", "backfill", "smallest-first",
                                 "srtf", "srsf", "las", "las-gpu"});
}

}  // namespace fakefleet
