#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace fakefleet {

class RowCells;

// What a row asks for, as a whole job.
struct RowKind {
  std::int64_t gpus = 0;
  std::int32_t gpu_milli = 0;  // As in PodTemplate.
  std::int64_t pods = 0;       // 0: as few as the nodes allow, but no fewer than `nodes`.
  std::int64_t nodes = 1;
  std::optional<std::int64_t> cpu_milli, memory_bytes;
  std::string models;  // Joined by bars. Empty: any.
  std::string namespace_name, queue, priority;
  auto operator<=>(const RowKind&) const = default;
};

// Slurm lists the steps of a job below it, and they hold nothing more.
bool IsStep(const RowCells& row);
// False, with a warning, for a job that Slurm never started, whose duration is unknown.
bool HasRun(const RowCells& row);

RowKind ReadKind(const RowCells& row);

}  // namespace fakefleet
