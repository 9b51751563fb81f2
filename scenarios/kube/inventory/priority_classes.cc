#include "scenarios/kube/inventory/priority_classes.h"

#include <fmt/format.h>

#include "scenarios/kube/api/fields.h"

namespace fakefleet {
namespace {

constexpr std::int32_t kHighestUserPriority = 1'000'000'000;

}  // namespace

void PriorityClasses::Read(const Field& object, const std::string& name) {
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

void PriorityClasses::Learn(const PriorityClaim& claim) {
  if (!claim.trusted || !claim.value || claim.class_name.empty()) return;
  classes_.try_emplace(claim.class_name, Class{.value = *claim.value, .may_preempt = claim.may_preempt.value_or(true)});
}

void PriorityClasses::Admit(PodDraft& draft, Diagnostics& diagnostics) {
  const PriorityClaim& claim = draft.priority;
  PodTemplate& pod = *draft.pod;
  // A pod that was admitted without a class stays without one, whatever has become the default since.
  const auto found = classes_.find(claim.class_name.empty() && !claim.trusted ? default_name_ : claim.class_name);
  const Class given = found == classes_.end() ? Class{} : found->second;
  pod.priority_class = found == classes_.end() ? claim.class_name : found->first;
  pod.priority = claim.value.value_or(given.value);
  pod.may_preempt = claim.may_preempt.value_or(given.may_preempt);
  const bool is_missing = found == classes_.end() && !claim.class_name.empty();
  const bool is_open = is_missing && !claim.value;
  if (is_open) {
    missing_names_.insert(claim.class_name);
  } else if (!draft.finished && pod.priority <= kHighestUserPriority) {
    has_known_value_ = true;
  }
  if (claim.trusted || !claim.place) return;

  if (is_missing) {
    missing_.push_back({.place = *claim.place,
                        .problem = fmt::format("no PriorityClass with name {} was found, so the pod has priority {}",
                                               claim.class_name, pod.priority),
                        .fix = "add it to the input, as from kubectl get priorityclasses -o yaml",
                        .is_contested = is_open && !claim.is_dumped});
  } else if (pod.priority != given.value || pod.may_preempt != given.may_preempt) {
    diagnostics.Doubt(*claim.place, "an API server refuses a priority or preemptionPolicy that no PriorityClass gives",
                      "state it in a PriorityClass and name that in priorityClassName");
  }
}

std::vector<MissingClass> PriorityClasses::Missing() const {
  std::vector<MissingClass> missing = missing_;
  const bool has_rivals = has_known_value_ || missing_names_.size() > 1;
  for (MissingClass& each : missing) each.is_contested = each.is_contested && has_rivals;
  return missing;
}

}  // namespace fakefleet
