#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "scenarios/document/diagnostics.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/pods/constraints.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {

// The RuntimeClasses of the input.
class RuntimeClasses {
 public:
  void Read(const Field& object, const std::string& name);

  // Gives the pod its handler and, as an API server does on admission, its class's overhead and scheduling rules.
  void Admit(PodDraft& draft, Diagnostics& diagnostics) const;

  // For Scenario::runtime_classes.
  [[nodiscard]] std::map<std::string, std::string, std::less<>> Manifests() const;

 private:
  struct Class {
    std::string handler;
    Resources overhead;
    Labels node_selector;
    std::vector<Toleration> tolerations;
    std::string manifest;
  };

  std::map<std::string, Class, std::less<>> classes_;
};

}  // namespace fakefleet
