#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/time.h"
#include "models/results/run_result.h"

namespace fakefleet {

// What a summary says besides the results.
struct SummaryContext {
  std::string scenario;  // Its name; may be empty.
  std::uint64_t seed = 1;
  Duration warmup{};
  double wall_s = 0;
  std::string explain_command;  // Ready for a shell, and lacking only --pod.
  std::string groups;           // The table of --by, ready to print.
  std::string database;
  std::optional<std::int64_t> run_id;  // Absent if nothing was stored.
};

// Whether some job was still queued at the end, so that the waits are only those so far.
bool AreWaitsOpen(const Metrics& metrics);

// What an answer on a terminal opens with if there are guesses among its warnings. Otherwise empty.
std::string FormatGuesses(std::span<const std::string> warnings);

// One screen about a finished run, for a person.
std::string FormatSummary(const RunResult& result, const SummaryContext& context);

// The limit of the control plane that held pods up most. Empty if that was little, or little beside the waits.
std::string DescribeHoldUp(const RunResult& result);

}  // namespace fakefleet
