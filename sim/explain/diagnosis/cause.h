#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/results/diagnosis.h"

namespace fakefleet {

// What binds for one pod, and so for all that are like it.
struct Cause {
  std::string kind, text;  // As in CauseGroup. Pods whose causes have the same of both are one group.
  std::string message;     // The model's.
  std::string binding;     // The reason in `message` that binds, if the message is the scheduler's.
  bool would_start = false;
  // Both add details and fixes, for one pod of a group, and may be null. The second goes through all the cluster's
  // pods, so only the largest groups get it.
  std::function<void(CauseGroup&)> advise, investigate;
};

// A fix that nothing has checked.
inline Suggestion Advice(std::string change, std::string hurts = "") {
  return {.kind = "advice", .change = std::move(change), .hurts = std::move(hurts)};
}

}  // namespace fakefleet
