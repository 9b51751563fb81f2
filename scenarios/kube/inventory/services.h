#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "models/kube/pod.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// Services matter to placement in one way: by default the scheduler spreads the pods that they select.
class Services {
 public:
  void Read(const Field& object);

  // Narrows the pod's siblings by the selector of each Service that selects it.
  void AddSiblings(std::string_view namespace_name, PodTemplate& pod) const;

 private:
  template <typename T>
  using ByName = std::map<std::string, T, std::less<>>;

  // By namespace, then by the value of the selector's first label, so that a pod meets few of them.
  ByName<ByName<std::vector<LabelSelector>>> selectors_;
};

}  // namespace fakefleet
