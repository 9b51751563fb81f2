#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/core/time.h"
#include "models/kube/pod.h"

namespace fakefleet {

// What keeps the containers of a bound pod from running.
enum class WaitKind : std::uint8_t {
  kCreating,  // The kubelet mounts its volumes, makes its sandbox or pulls its images.
  kInit,      // An init container runs.
  kImage,     // An image cannot be pulled.
  kConfig,    // A Secret or ConfigMap is missing, or the like.
  kCrash,     // A container keeps exiting.
  kOther,     // A container cannot be made or started.
};

struct ContainerWait {
  WaitKind kind = WaitKind::kCreating;
  std::string container;         // Empty if the kubelet has reported on none.
  std::string reason;            // As `kubectl get pods` shows it: ImagePullBackOff, Init:ErrImagePull, Init:0/2.
  std::string message;           // The kubelet's, if it is of a kind that quotes no command or output.
  Duration age{};                // From status.startTime to the dump.
  bool is_on_dead_node = false;  // So this is only the last that its kubelet has said.
  bool is_stuck = false;         // It will not end by itself: it is a failure, or has lasted too long.

  // "ImagePullBackOff in container main: Back-off pulling image"
  [[nodiscard]] std::string Describe() const {
    return reason + (container.empty() ? "" : " in container " + container) + (message.empty() ? "" : ": " + message);
  }
  bool operator==(const ContainerWait&) const = default;
};

struct PodDeletion {
  std::int64_t due_unix_s = 0;  // deletionTimestamp, which is when the grace period ends.
  std::optional<Duration> grace_period;
  std::vector<std::string> finalizers;
  Duration overdue{};            // At the time of the dump. 0 within the grace period.
  bool is_on_dead_node = false;  // No kubelet is there to confirm that it has stopped.
  bool is_stuck = false;         // It will not go by itself.
  bool operator==(const PodDeletion&) const = default;
};

// What a dump says of a pod that has not finished and is not simply running. All its text is the user's.
struct DumpedStatus {
  PodPhase phase = PodPhase::kPending;  // Or kRunning.
  std::string reason, message;          // Of the condition PodScheduled, if that is false.
  std::optional<ContainerWait> wait;    // Every bound pod that is Pending has one.
  std::optional<PodDeletion> deletion;
  // No scheduler has tried it, and nothing in the input shows one with its schedulerName.
  bool lacks_scheduler = false;
  std::string nearest_scheduler;  // Of such a pod: the name that may have been meant, if one is close.

  // Whether it will stay as it is on its node, and do no work.
  [[nodiscard]] bool is_stuck() const { return deletion ? deletion->is_stuck : wait && wait->is_stuck; }
  [[nodiscard]] bool blames_volumes() const { return message.find("olume") != std::string::npos; }
  bool operator==(const DumpedStatus&) const = default;
};

}  // namespace fakefleet
