#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "models/scenario/scenario.h"

// The PriorityClasses and RuntimeClasses that a cluster must have before it takes rendered pods.
namespace fakefleet {

struct PodPriority {
  std::int32_t value = 0;
  bool may_preempt = true;
  bool operator==(const PodPriority&) const = default;
};

// The PriorityClasses that give rendered pods their priorities. An API server takes a priority from a class alone.
class NeededPriorityClasses {
 public:
  // The class for a pod whose manifest names `stated` (which may be empty), or nothing if the pod needs none. It is
  // `stated` unless that already stands for another priority. Asking again gives the same answer.
  std::string ClassFor(const std::string& stated, PodPriority priority);

  // Those that a cluster does not have from the start.
  [[nodiscard]] const std::map<std::string, PodPriority>& needed() const { return needed_; }

 private:
  std::map<std::string, PodPriority> needed_;
};

// The RuntimeClass objects that rendered pods need, by name.
using NeededRuntimeClasses = std::map<std::string, nlohmann::json>;

// Notes the class that a pod's `spec` names, if any, and writes into the spec what admission would: a pod that is
// rendered with a status is not admitted again when it is read back.
void AdmitToRuntimeClass(const Scenario& scenario, nlohmann::json& spec, NeededRuntimeClasses& needed);

}  // namespace fakefleet
