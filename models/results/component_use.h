#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace fakefleet {

// What one part of the control plane did in a run, and how far its limit held pods up. Each client of the API server is
// one, and so is the scheduler's own speed.
struct ComponentUse {
  std::string component;                  // "job-controller"
  std::string name;                       // "the Job controller"
  std::string setting;                    // The path that `--set` takes: "controlPlane.controllerQps".
  std::string own_setting;                // What a cluster calls it: "--kube-api-qps". Empty if it has no such thing.
  std::optional<double> value;            // The setting's. Absent: there is no limit.
  std::optional<std::uint64_t> requests;  // Absent for the scheduler's speed, whose value is a factor and no rate.
  // The time that pods lost to it, added up, which for a controller is before they exist. A pod that passes several
  // limits in turn loses time to an earlier one only while the later had room to spare. So no second counts twice, and
  // the limit that binds has the most.
  double held_s = 0;
  double longest_held_s = 0;  // The most that one pod lost to it.
  std::uint64_t pods_held = 0;

  friend bool operator==(const ComponentUse&, const ComponentUse&) = default;
};

// "the Job controller's 20 requests a second", "the scheduler's own speed"
std::string LimitInWords(const ComponentUse& use);

// Less goes unmentioned in a summary or an explanation.
inline constexpr double kNoticeableHoldSeconds = 1;

// The one that held pods up most. Null if none did.
inline const ComponentUse* BindingComponent(std::span<const ComponentUse> components) {
  const auto most = std::ranges::max_element(components, {}, &ComponentUse::held_s);
  return most == components.end() || most->held_s <= 0 ? nullptr : &*most;
}

}  // namespace fakefleet
