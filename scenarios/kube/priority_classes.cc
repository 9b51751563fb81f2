#include "scenarios/kube/priority_classes.h"

#include <fmt/format.h>

#include "scenarios/kube/fields.h"

namespace fakefleet {

void PriorityClasses::Read(const Field& object, const std::string& name) {
  constexpr std::int32_t kHighestUserPriority = 1'000'000'000;
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "value", "globalDefault", "description", "preemptionPolicy"});
  const Class read{.value = ReadInt32(object["value"]).value_or(0),
                   .may_preempt = ReadPreemptionPolicy(object["preemptionPolicy"]).value_or(true)};
  const bool is_default = object["globalDefault"].Boolean().value_or(false);
  if (name.starts_with("system-")) {
    const auto built_in = classes_.find(name);
    if (built_in == classes_.end() || built_in->second.value != read.value || is_default) {
      object["metadata"]["name"].Error("names that begin with system- are kept for the built-in classes",
                                       "choose another name");
    }
    return;
  }
  if (read.value > kHighestUserPriority) {
    object["value"].Error("only the built-in classes may be this high", "use at most 1000000000");
  }
  classes_.insert_or_assign(name, read);
  if (!is_default) return;
  if (!default_name_.empty() && default_name_ != name) {
    object["globalDefault"].Error(fmt::format("{} is already the default", default_name_), "keep one default");
  }
  default_name_ = name;
}

void PriorityClasses::Admit(const PriorityClaim& claim, PodTemplate& pod, Diagnostics& diagnostics) const {
  // A pod that was admitted without a class stays without one, whatever has become the default since.
  const auto found = classes_.find(claim.class_name.empty() && !claim.trusted ? default_name_ : claim.class_name);
  const Class given = found == classes_.end() ? Class{} : found->second;
  pod.priority = claim.value.value_or(given.value);
  pod.may_preempt = claim.may_preempt.value_or(given.may_preempt);
  if (claim.trusted || !claim.place) return;

  if (found == classes_.end() && !claim.class_name.empty()) {
    diagnostics.Doubt(*claim.place, fmt::format("no PriorityClass with name {} was found", claim.class_name),
                      fmt::format("add it to the input, or the pod has priority {}", pod.priority));
  } else if (pod.priority != given.value || pod.may_preempt != given.may_preempt) {
    diagnostics.Doubt(*claim.place, "an API server refuses a priority or preemptionPolicy that no PriorityClass gives",
                      "state it in a PriorityClass and name that in priorityClassName");
  }
}

}  // namespace fakefleet
