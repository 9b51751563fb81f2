#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/scenario/trace.h"
#include "scenarios/document/field.h"
#include "scenarios/sized/gpu_mix.h"
#include "scenarios/tables/table.h"
#include "scenarios/traces/formats.h"
#include "scenarios/traces/rows.h"

namespace fakefleet {

// A trace as its file states it, before the cluster that it will run on is known.
struct TraceTable {
  struct Kind {
    RowKind asks;
    std::uint32_t rows = 0;
    Location place;  // Of the first of them.
  };

  std::vector<Kind> kinds;
  Trace trace;                              // In the file's order. Names may be empty or repeated.
  std::vector<std::size_t> from_the_start;  // The rows of jobs that were there before the trace began.
  bool has_dates = false;
  TraceDialect dialect = TraceDialect::kNative;

  [[nodiscard]] bool AsksForGpus() const;
};

// Reads the rows. `entry` is the workload that names the table, if one does: its fields say what is read, and how.
// Returns nothing after a mistake.
std::optional<TraceTable> ReadTraceTable(TableReader& table, const std::string& file, const std::optional<Field>& entry,
                                         Diagnostics& diagnostics);

// A job for each kind of row. What the workload states wins over the row. The pods are complete after
// KubeObjects::Finish.
std::vector<JobVariant> JobsOfRows(const TraceTable& table, const TemplateOverrides& overrides,
                                   const WorkloadSurroundings& surroundings);

// Adds a Node for each row of a table that IsNodeList.
void ReadNodeList(TableReader& table, KubeObjects& objects, Diagnostics& diagnostics);

}  // namespace fakefleet
