#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/scenario/scenario_error.h"

namespace fakefleet {

struct PolicyPart {
  std::string_view name, summary;
};

// A policy names up to one of each, joined by '+'.
std::vector<PolicyPart> QuotaSystems();
std::vector<PolicyPart> Disciplines();
std::vector<PolicyPart> Placements();

// Throws ScenarioError, as a run would, unless this names a policy or is empty.
void CheckPolicyName(std::string_view name, const SourceLine& source);

// The same for every spelling of one policy, such as `gang`, `gang+kube-default` and `kube-default+gang`. Throws
// likewise.
std::string PolicyIdentity(std::string_view name);
// The start of that identity, such as "kueue+", if it has a quota system in front of a discipline. Otherwise empty.
std::string QuotaPrefix(std::string_view name);

}  // namespace fakefleet
