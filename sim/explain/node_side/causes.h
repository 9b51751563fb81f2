#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fake_devices/machine.h"
#include "models/results/explanation.h"
#include "sim/cluster/nodes.h"
#include "sim/explain/what_if.h"

namespace fakefleet {

// A pod that does not run, and the machines that may be to blame. It may outlive the run, but not the Scenario.
struct NodeProblem {
  std::shared_ptr<const PodTemplate> pod;
  std::vector<std::shared_ptr<const Machine>> machines;
  std::string reason, advice;  // The kubelet's. Empty if the pod has no node.
};

// Whether a pod with this reason was let down by its node, rather than, say, preempted.
bool IsNodeFailure(std::string_view reason);

// The machines, as they stand, that the pod's selectors point to once the labels of devices are set aside.
std::vector<std::shared_ptr<const Machine>> MachinesMeantFor(const PodTemplate& pod, const Nodes& nodes);

// Whether NFD or a vendor's software sets this label.
bool IsDeviceLabel(std::string_view key);
// What the pod's nodeSelector and required node affinity ask of such labels and the machine lacks.
std::vector<Requirement> MissedDeviceLabels(const PodTemplate& pod, const Machine& machine);
// The extended resources of which even the empty machine has too little.
std::vector<std::string> MissedResources(const PodTemplate& pod, const Machine& machine);
Admission AdmitAlone(const PodTemplate& pod, const Machine& machine);
// Whether the machine's labels, devices, kubelet and runtime would all let the pod run, if it were the only one.
bool Suits(const PodTemplate& pod, const Machine& machine);

// What is wrong on the machines, in words.
std::vector<std::string> FindCauses(const NodeProblem& problem);

// Changes to one pool under which the pod runs. Each is proved by a run of the changed scenario.
std::vector<Suggestion> SuggestPoolChanges(const WhatIf& what_if, const NodeProblem& problem);

}  // namespace fakefleet
