#pragma once

#include <string>
#include <string_view>

#include "sim/extender_client.h"

// The JSON of k8s.io/kube-scheduler/extender/v1.
namespace fakefleet {

// ExtenderArgs.
std::string WriteQuestion(const Extender& extender, const ExtenderQuestion& question);

// ExtenderFilterResult and HostPriorityList. Both throw ExtenderError.
FilterAnswer ReadFilterAnswer(std::string_view body, const Extender& extender, const ExtenderQuestion& question);
ExtenderScores ReadScores(std::string_view body, const Extender& extender);

}  // namespace fakefleet
