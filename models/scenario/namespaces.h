#pragma once

#include <string>

#include "models/scenario/scenario.h"

namespace fakefleet {

// What a namespace selector sees. The API server labels every namespace with its name, so one that the input does not
// define has that label too.
inline Labels LabelsOfNamespace(const Scenario& scenario, const std::string& name) {
  const auto stated = scenario.namespace_labels.find(name);
  Labels labels = stated == scenario.namespace_labels.end() ? Labels{} : stated->second;
  labels[std::string(kNamespaceNameLabel)] = name;
  return labels;
}

}  // namespace fakefleet
