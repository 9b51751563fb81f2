#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "models/kube/pod.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {

// The PriorityClasses of the input, and the two that every cluster has.
class PriorityClasses {
 public:
  void Read(const Field& object, const std::string& name);

  // Sets the pod's priority and whether it may preempt, as an API server does on admission.
  void Admit(const PriorityClaim& claim, PodTemplate& pod, Diagnostics& diagnostics) const;

 private:
  struct Class {
    std::int32_t value = 0;
    bool may_preempt = true;
  };

  std::map<std::string, Class, std::less<>> classes_{{"system-cluster-critical", {2'000'000'000}},
                                                     {"system-node-critical", {2'000'001'000}}};
  std::string default_name_;
};

}  // namespace fakefleet
