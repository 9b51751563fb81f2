#include "sim/policy/policy_table.h"

#include <fmt/format.h>

#include "sim/policy/kube_discipline.h"
#include "sim/policy/kube_placement.h"
#include "sim/simulate.h"

namespace fakefleet {

Policy MakePolicy(std::string_view name, const PolicyContext& context) {
  if (!name.empty() && name != "kube-default") {
    throw ScenarioError(fmt::format("policy: unknown policy \"{}\"; use kube-default", name));
  }
  Policy policy{.name = "kube-default", .placement = MakeKubePlacement(context)};
  policy.discipline = MakeKubeDiscipline(context, *policy.placement);
  return policy;
}

}  // namespace fakefleet
