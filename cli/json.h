#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/results/explanation.h"
#include "models/results/job_explanation.h"
#include "models/results/run_result.h"
#include "reports/analysis/job_groups.h"

// The JSON that commands print and store. It is all ASCII, and bytes that are not UTF-8 become U+FFFD.
namespace fakefleet {

// One line each, for --json.
std::string RunJson(const RunResult& result, std::uint64_t seed, std::optional<std::int64_t> run_id,
                    const std::optional<std::vector<JobGroup>>& groups = std::nullopt);
// An explanation without a pod stands for "nothing is Pending", and gives the same keys.
std::string ExplanationJson(const PodExplanation& explanation);
std::string JobExplanationJson(const JobExplanation& job);

// An object from PATH to VALUE. A value that is JSON, such as a number, keeps its type.
std::string SettingsJson(std::span<const std::string> settings);

}  // namespace fakefleet
