#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "models/scenario/trace.h"
#include "scenarios/traces/formats.h"

namespace fakefleet {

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

// Reads the row that a table stands at, and reports its mistakes.
class RowReader {
 public:
  // All must outlive it.
  RowReader(const TableReader& table, const TraceLayout& layout, Diagnostics& diagnostics)
      : table_(table), layout_(layout), diagnostics_(diagnostics) {}

  // Empty if the table has no such column.
  [[nodiscard]] std::string_view Cell(TraceFact fact) const;
  // Slurm lists the steps of a job below it, and they hold nothing more.
  [[nodiscard]] bool IsStep() const;
  // False, with a warning, for a job that Slurm never started, whose duration is unknown.
  [[nodiscard]] bool HasRun() const;

  [[nodiscard]] RowKind Kind() const;
  // All but the variant. A date becomes the time since 1970.
  TraceRow Times();
  [[nodiscard]] bool has_dates() const { return has_dates_.value_or(false); }

 private:
  [[nodiscard]] TableColumn ColumnOf(TraceFact fact) const;
  void Refuse(TraceFact fact, std::string_view wanted, std::string fix) const;
  [[nodiscard]] std::optional<std::int64_t> Count(TraceFact fact, std::int64_t min, std::int64_t max) const;
  [[nodiscard]] std::optional<std::int64_t> Quantity(TraceFact fact) const;
  [[nodiscard]] Duration Span(TraceFact fact) const;
  [[nodiscard]] Duration Instant(TraceFact fact);
  [[nodiscard]] Duration Length(Duration submit);
  [[nodiscard]] Duration Limit() const;
  void ReadGpus(RowKind& kind) const;
  void ReadSlurmResources(RowKind& kind) const;
  void ReadSlurmMemory(RowKind& kind) const;

  const TableReader& table_;
  const TraceLayout& layout_;
  Diagnostics& diagnostics_;
  std::optional<bool> has_dates_;  // The first instant decides.
};

}  // namespace fakefleet
