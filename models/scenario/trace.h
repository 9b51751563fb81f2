#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/core/time.h"

namespace fakefleet {

struct TraceRow {
  Duration submit{};  // After the workload's start.
  Duration duration = kForever;
  Duration estimate = kForever;  // The time limit that it was submitted with; kForever if it had none.
  std::uint32_t variant = 0;     // Its place in Workload::mix, where the weight of a kind is its number of rows.
};

// Recorded jobs. A job's copy number is the position of its row.
struct Trace {
  std::vector<TraceRow> rows;      // In the order of submission.
  std::vector<std::string> names;  // One for each row, no two the same; or none, and jobs are numbered.
  // If set, the rows' times are not used. Each run shuffles the rows, then drops or repeats some until they ask for so
  // many times the cluster's GPUs. They arrive at the start and never end. Repeats are numbered on from the last row.
  std::optional<double> saturate;
};

}  // namespace fakefleet
