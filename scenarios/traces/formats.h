#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "scenarios/document/field.h"
#include "scenarios/tables/table.h"

namespace fakefleet {

// What a column of a trace can say about a job.
enum class TraceFact : std::uint8_t {
  // The native format has these, under the names of kTraceFactNames.
  kName,
  kSubmit,
  kDuration,
  kGpus,
  kPods,
  kCpu,
  kMemory,
  kNamespace,
  kQueue,
  kPriority,
  kEstimate,
  kStart,
  kEnd,
  kModels,
  // Only other formats have these.
  kNodes,     // The least number of pods.
  kEligible,  // From when it could have been started, which wins over kSubmit.
  kStatus,
  kPrecedingJob,
  kMemoryPerNode,
  kCpuMilli,
  kMemoryMib,
  kGpuMilli,
  kEstimateMinutes,
  kAllocatedTres,
  kRequestedTres,
  kAllocatedGres,
  kSlurmMemory,
  kSlurmId,
  kCount,
};

inline constexpr std::array<std::string_view, 14> kTraceFactNames = {
    "name",      "submit", "duration", "gpus",     "pods",  "cpu", "memory",
    "namespace", "queue",  "priority", "estimate", "start", "end", "models"};

// The native fact that the key of a map's entry names. Any other key is reported.
std::optional<TraceFact> FactOfKey(const Field& entry);

// What the cells of a fact hold, which decides the units that they may have.
enum class Measured : std::uint8_t { kText, kCount, kInstant, kLength, kCpu, kMemory };
Measured MeasuredBy(TraceFact fact);

enum class TraceDialect : std::uint8_t {
  kNative,     // Also any header that is not recognised.
  kPublished,  // Read by the same rules, from columns of other names.
  kAlibaba,    // Each row is one pod.
  // The rest are batch systems' logs, in which a job without a start never ran.
  kSlurm,
  kPbs,
  kStandardWorkload,
  kAcme,
};
constexpr bool IsBatchLog(TraceDialect dialect) { return dialect >= TraceDialect::kSlurm; }

// Where a table has each fact.
class TraceLayout {
 public:
  // Recognises the format by the header.
  explicit TraceLayout(const TableReader& table);

  [[nodiscard]] TraceDialect dialect() const { return dialect_; }
  [[nodiscard]] std::optional<TableColumn> operator[](TraceFact fact) const {
    return columns_[static_cast<std::size_t>(fact)];
  }
  void Set(TraceFact fact, std::optional<TableColumn> column) { columns_[static_cast<std::size_t>(fact)] = column; }
  [[nodiscard]] bool Uses(TableColumn column) const;
  // The unit that the format's definition gives a column. Empty if it gives none.
  [[nodiscard]] std::string_view UnitOf(TableColumn column) const;
  // Those that have a column, but for a start and an end that a duration makes needless.
  [[nodiscard]] std::vector<TraceFact> FactsRead() const;

 private:
  TraceDialect dialect_ = TraceDialect::kNative;
  std::array<std::optional<TableColumn>, static_cast<std::size_t>(TraceFact::kCount)> columns_;
  std::map<TableColumn, std::string_view> units_;
};

// The columns of every format, and those that the workload `entry` names: a header has some of them, and a title not.
std::vector<std::string_view> KnownColumns(const std::optional<Field>& entry);

// Whether it is one of the node lists of Alibaba's 2023 trace.
bool IsNodeList(const TableReader& table);

// Whether an input that starts with this text is a table rather than YAML or JSON.
bool StartsLikeTable(std::string_view text);

}  // namespace fakefleet
