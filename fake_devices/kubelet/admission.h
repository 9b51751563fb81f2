#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fake_devices/device.h"
#include "models/kube/pod.h"

namespace fakefleet {

struct Admission {
  enum class Fate : std::uint8_t {
    kRuns,
    kRefused,       // The pod fails for good, and holds nothing.
    kNeverCreated,  // It holds its devices, but its sandbox cannot be made.
    kCrashes,       // It holds its devices, and its container exits with an error whenever it starts.
  };
  Fate fate = Fate::kRuns;
  std::vector<DeviceId> devices;  // In id order.
  std::string reason, message;    // The component's own, unless the pod runs.
  std::string advice;             // The cause and the fix, in the Scenario's terms.
  auto operator<=>(const Admission&) const = default;
};

// The part of a pod that its fate on a node depends on. Equal requests get equal answers.
struct AdmissionRequest {
  struct ContainerRequest {
    ContainerKind kind = ContainerKind::kApp;
    Resources amounts;  // Its extended resources.
    auto operator<=>(const ContainerRequest&) const = default;
  };
  std::vector<ContainerRequest> containers;  // Those that ask for any.
  std::string runtime_handler, cuda;
  std::optional<Admission> failure;  // What becomes of it on any node, once it has its devices.
  // It names a Node object, and so is taken as running there: it gets the devices that are left, and never fails.
  bool is_already_running = false;
  auto operator<=>(const AdmissionRequest&) const = default;
};

}  // namespace fakefleet
