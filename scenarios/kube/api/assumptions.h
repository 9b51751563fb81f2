#pragma once

#include <string>

#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"

// Input that is not modelled, or that names what is missing. It is a guess where it can change the answer, and
// otherwise a warning, as it always is in a dump.
namespace fakefleet {

// For what the whole input decides. `problem` says what is assumed, and `fix` what to do.
void Assume(const Field& field, Diagnostics::Matters matters, std::string problem, std::string fix);

// For what only the run can decide: the warning that it gives, if it comes to depend on the field.
std::string RunWarning(const Field& field, std::string problem, std::string fix);

// When an assumption matters.
bool RunsJobs(const Scenario& scenario);
bool RunsJobsWithStorage(const Scenario& scenario);
bool RunsGangs(const Scenario& scenario);
bool RunsKueueJobs(const Scenario& scenario);
bool RunsKueueJobsOnUnlikeNodes(const Scenario& scenario);
bool RunsGpuAwareScheduling(const Scenario& scenario);
bool RunsJobsUnderStrictNuma(const Scenario& scenario);
// These are about the scheduler itself, and are false beside dumped pods.
bool RunsOnlyWrittenJobs(const Scenario& scenario);
bool RunsKubeScheduler(const Scenario& scenario);
bool RunsExtenders(const Scenario& scenario);
bool RunsKubePreemption(const Scenario& scenario);
bool RunsVolcano(const Scenario& scenario);

// Whether the field is stated, and is no empty list or map.
bool HoldsAnything(const Field& field);

// If the field holds anything, says that it is not modelled, and the consequence: as a guess where that matters.
void AssumeIfStated(const Field& field, Diagnostics::Matters matters, std::string_view kind,
                    std::string_view consequence);

// For a field that cannot change the answer. If it holds anything, warns that it is not modelled, and of the
// consequence.
void WarnIfStated(const Field& field, std::string_view kind, std::string_view consequence);

}  // namespace fakefleet
