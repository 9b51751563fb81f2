#include "scenarios/traces/rows.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/core/amount.h"
#include "scenarios/traces/cells.h"
#include "scenarios/traces/slurm.h"

namespace fakefleet {
namespace {

using enum TraceFact;

constexpr std::int64_t kMostPerJob = 1'000'000;  // Of GPUs, and of pods.
constexpr std::int64_t kMib = 1 << 20;

void ReadGpus(const RowCells& row, RowKind& kind) {
  const double gpus = row.table().Number(row.ColumnOf(kGpus), 0, kMostPerJob).value_or(0);
  kind.gpus = std::llround(std::ceil(gpus));
  std::int64_t milli = gpus < 1 ? std::llround(gpus * 1000) : 1000;
  if (gpus > 0 && (milli == 0 || (gpus > 1 && gpus != std::ceil(gpus)))) {
    row.Refuse(kGpus, "whole GPUs or a part of one", "write a whole number, or one from 0.001 to 0.999");
  }
  if (kind.gpus > 0) milli = row.Count(kGpuMilli, kind.gpus == 1 ? 1 : 1000, 1000).value_or(milli);
  kind.gpu_milli = static_cast<std::int32_t>(milli % 1000);
}

// Before Slurm 21.08, ReqMem ends in n or c: it is then for each node, or for each CPU.
void ReadSlurmMemory(const RowCells& row, RowKind& kind) {
  std::string_view text = row[kSlurmMemory];
  std::int64_t times = 1;
  if (text.ends_with('n')) times = kind.nodes;
  if (text.ends_with('c')) times = std::max<std::int64_t>(kind.cpu_milli.value_or(0) / 1000, 1);
  if (text.ends_with('n') || text.ends_with('c') || text.ends_with('?')) text.remove_suffix(1);
  const std::optional<std::int64_t> bytes = ParseSlurmMemory(text);
  if (bytes && *bytes <= kLargestAmount.value / times) {
    kind.memory_bytes = *bytes * times;
  } else {
    row.Refuse(kSlurmMemory, "an amount of memory", "write it as in 64G");
  }
}

void ReadSlurmResources(const RowCells& row, RowKind& kind) {
  const TraceFact fact = row[kAllocatedTres].empty() ? kRequestedTres : kAllocatedTres;
  const std::optional<SlurmResources> held = ParseSlurmResources(row[fact]);
  if (!held || held->gpus > kMostPerJob || held->nodes > kMostPerJob) {
    row.Refuse(fact, "a list of resources", "write it as in cpu=8,mem=64G,node=1,gres/gpu=2");
    return;
  }
  if (!row.Has(kGpus)) kind.gpus = held->gpus;
  if (held->cpus) kind.cpu_milli = *held->cpus * 1000;
  if (held->nodes) kind.nodes = std::max<std::int64_t>(*held->nodes, 1);
  if (!kind.memory_bytes) kind.memory_bytes = held->memory_bytes;
  if (!kind.memory_bytes && !row[kSlurmMemory].empty()) ReadSlurmMemory(row, kind);
}

// A number in plain digits, however it was written; or else the name of a class.
std::string ReadPriority(const RowCells& row) {
  using Limits = std::numeric_limits<std::int32_t>;
  const std::string_view text = row[kPriority];
  const bool is_number =
      !text.empty() && (ParseNumber(text, DecimalMark::kPoint) || ParseNumber(text, DecimalMark::kComma));
  return is_number ? std::to_string(row.Count(kPriority, Limits::min(), Limits::max()).value_or(0))
                   : std::string(row.Name(kPriority));
}

}  // namespace

bool IsStep(const RowCells& row) { return row.AsWritten(kSlurmId).find('.') != std::string_view::npos; }

bool HasRun(const RowCells& row) {
  if (row.dialect() != TraceDialect::kSlurm) return true;
  const bool has_no_start = row.Has(kStart) && row[kStart].empty();
  const bool has_no_time =
      row.Has(kDuration) ? !row[kDuration].empty() && row[kDuration].find_first_not_of("0:.,") == std::string_view::npos
                         : row.Has(kStart) && row[kStart] == row[kEnd];
  const bool held_nothing = row.Has(kAllocatedTres) && row[kAllocatedTres].empty();
  const bool is_running = row.Has(kEnd) && row[kEnd].empty();
  if (has_no_start || (has_no_time && held_nothing)) {
    row.table().Warn(row.ColumnOf(kName), "a job that never started has no duration, and is left out");
    return false;
  }
  if (is_running) {
    row.table().Warn(row.ColumnOf(kName), row.Has(kDuration)
                                              ? "a job that was still running lasts only as long as it had run"
                                              : "a job that was still running has no duration, and is left out");
  }
  return !is_running || row.Has(kDuration);
}

RowKind ReadKind(const RowCells& row) {
  RowKind kind{
      .pods = row.Count(TraceFact::kPods, 1, kMostPerJob).value_or(row.dialect() == TraceDialect::kAlibaba ? 1 : 0),
      .nodes = std::max<std::int64_t>(row.Count(kNodes, 0, kMostPerJob).value_or(1), 1),
      .cpu_milli =
          row.Has(TraceFact::kCpu) ? row.Quantity(TraceFact::kCpu) : row.Count(kCpuMilli, 0, kLargestAmount.value),
      .memory_bytes = row.Quantity(TraceFact::kMemory),
      .models = std::string(row.Name(kModels)),
      .namespace_name = std::string(row.Name(kNamespace)),
      .queue = std::string(row.Name(kQueue)),
      .priority = ReadPriority(row)};
  if (const auto mib = row.Count(kMemoryMib, 0, kLargestAmount.value / kMib); mib && !row.Has(TraceFact::kMemory)) {
    kind.memory_bytes = *mib * kMib;
  }
  if (row.Has(kGpus)) ReadGpus(row, kind);
  if (row.dialect() == TraceDialect::kSlurm) ReadSlurmResources(row, kind);
  if (kind.gpu_milli > 0 && std::max(kind.pods, kind.nodes) > 1) {
    row.table().Error(row.ColumnOf(kGpus), "a part of one GPU cannot be split among pods", "make the job one pod");
  }
  return kind;
}

}  // namespace fakefleet
