#pragma once

#include <string>

#include "models/results/job_explanation.h"

namespace fakefleet {

// How the job stands, where its pods are or why they wait, who is in its way, and what would start it.
std::string FormatJobExplanation(const JobExplanation& job);

}  // namespace fakefleet
