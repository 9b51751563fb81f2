#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/results/run_result.h"

namespace fakefleet {

// What a summary says besides the results.
struct RunContext {
  std::string scenario;  // Its name; may be empty.
  std::uint64_t seed = 1;
  double wall_s = 0;
  std::string explain_command;  // Ready for a shell, and lacking only --pod.
  std::string database;
  std::optional<std::int64_t> run_id;  // Absent if nothing was stored.
};

// One screen about a finished run, for a person. It leaves out whatever has no metric.
std::string FormatSummary(const RunResult& result, const RunContext& context);

}  // namespace fakefleet
