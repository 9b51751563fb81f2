#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "models/scenario/scenario.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {

// A use of a class of priority that the input lacks.
struct MissingClass {
  Location place;
  std::string problem, fix;
  // A written manifest leaves the value open, and there is work of another class to be ranked against.
  bool is_contested = false;
};

// Each is a guess if priorities could decide: it is contested, and not every pod is sure to find room. The others are
// doubts. `scenario` must be complete.
void ReportMissingClasses(std::span<const MissingClass> missing, const Scenario& scenario, Diagnostics& diagnostics);

// The PriorityClasses of the input, and the two that every cluster has.
class PriorityClasses {
 public:
  void Read(const Field& object, const std::string& name);

  // A dumped pod shows the value of its class, which the input may lack. Call it before any Admit.
  void Learn(const PriorityClaim& claim);

  // Sets the pod's priority and whether it may preempt, as an API server does on admission.
  void Admit(PodDraft& draft, Diagnostics& diagnostics);

  // The uses of classes that Admit did not find.
  [[nodiscard]] std::vector<MissingClass> Missing() const;

 private:
  struct Class {
    std::int32_t value = 0;
    bool may_preempt = true;
  };

  std::map<std::string, Class, std::less<>> classes_{{"system-cluster-critical", {2'000'000'000}},
                                                     {"system-node-critical", {2'000'001'000}}};
  std::string default_name_;
  std::vector<MissingClass> missing_;
  // What users' pods are ranked by: the classes that are missing, and the values that are known.
  std::set<std::string> missing_names_;
  bool has_known_value_ = false;
};

}  // namespace fakefleet
