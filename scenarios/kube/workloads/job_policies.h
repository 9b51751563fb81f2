#pragma once

#include <span>
#include <vector>

#include "models/scenario/job_template.h"
#include "scenarios/document/field.h"

// The policies of the kinds of job: how a controller answers a lost pod, ends a job early, or asks for a gang.
namespace fakefleet {

// A Job's podFailurePolicy, for the pods of `role`.
void ReadPodFailurePolicy(const Field& policy, Role& role, JobTemplate& job);

// The `policies` of a Volcano Job's task, and then the job's own, for the pods of `role`.
void ReadLifecyclePolicies(std::span<const Field> lists, Role& role, JobTemplate& job);

// What Kubeflow's kinds read alike in a runPolicy: `suspend` and `schedulingPolicy`.
void ReadRunPolicy(const Field& policy, JobTemplate& job);

// A Job's successPolicy.
std::vector<SuccessRule> ReadSuccessPolicy(const Field& policy, std::uint32_t completions);

}  // namespace fakefleet
