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

constexpr std::int64_t kMib = 1 << 20;

void ReadGpus(const RowCells& row, RowPart& part) {
  const double gpus = row.table().Number(row.ColumnOf(kGpus), 0, kMostPerJob).value_or(0);
  part.gpus = std::llround(std::ceil(gpus));
  std::int64_t milli = gpus < 1 ? std::llround(gpus * 1000) : 1000;
  if (gpus > 0 && (milli == 0 || (gpus > 1 && gpus != std::ceil(gpus)))) {
    row.Refuse(kGpus, "whole GPUs or a part of one", "write a whole number, or one from 0.001 to 0.999");
  }
  if (part.gpus > 0) milli = row.Count(kGpuMilli, part.gpus == 1 ? 1 : 1000, 1000).value_or(milli);
  part.gpu_milli = static_cast<std::int32_t>(milli % 1000);
}

std::optional<std::int64_t> ReadRowMemory(const RowCells& row, std::int64_t nodes) {
  if (row.Has(TraceFact::kMemory)) return row.Quantity(TraceFact::kMemory);
  if (const auto mib = row.Count(kMemoryMib, 0, kLargestAmount.value / kMib)) return *mib * kMib;
  const std::optional<std::int64_t> each = row.Quantity(kMemoryPerNode);
  return each ? std::optional(std::min(*each, kLargestAmount.value / nodes) * nodes) : std::nullopt;
}

bool HasStarted(const RowCells& row) {
  const std::string_view length = row[kDuration];
  const bool has_no_time = row.Has(kDuration)
                               ? !length.empty() && length.find_first_not_of("0:.,") == std::string_view::npos
                               : row.Has(kStart) && row[kStart] == row[kEnd];
  if (row.dialect() == TraceDialect::kStandardWorkload) {
    const std::string_view processors = row[row.Has(kGpus) ? kGpus : TraceFact::kCpu];
    const bool is_cancelled = row[kStatus] == "5";
    return !length.empty() && !processors.empty() && processors != "0" && !(has_no_time && is_cancelled);
  }
  // Slurm may give a job that was cancelled in the queue that moment as its start.
  if (row.dialect() == TraceDialect::kSlurm && has_no_time && row[kAllocatedTres].empty()) return false;
  return !row.Has(kStart) || !row[kStart].empty();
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

void RowPart::AskForCards(double cards) {
  const bool is_part = cards < 1 && nodes == 1 && pods <= 1;
  gpus = std::clamp<std::int64_t>(std::llround(std::ceil(cards)), nodes, kMostPerJob);
  // Rounded down, so that as many fit a card as did.
  gpu_milli = is_part ? std::clamp(static_cast<std::int32_t>((cards * 1000) + 1e-6), 1, 999) : 0;
}

void ShareOut(const RowPart& whole, std::optional<std::int64_t> RowPart::* amount, std::span<RowPart> parts,
              std::int64_t RowPart::* weight) {
  if (!(whole.*amount)) return;
  double all = 0;
  for (const RowPart& part : parts) all += static_cast<double>(part.*weight);
  for (RowPart& part : parts) {
    part.*amount = std::llround(static_cast<double>(*(whole.*amount)) * (static_cast<double>(part.*weight) / all));
  }
}

bool HasRun(const RowCells& row) {
  if (!IsBatchLog(row.dialect())) return true;
  const bool is_rerun = row.dialect() == TraceDialect::kPbs && row[kStatus] == "R";
  if (!is_rerun && HasStarted(row)) return true;
  row.table().Warn(row.ColumnOf(kName), is_rerun ? "a job that was run again counts with its last run only"
                                                 : "a job that never started has no duration, and is left out");
  return false;
}

void ReadKind(const RowCells& row, RowKind& kind) {
  kind.models = row.Name(kModels);
  kind.namespace_name = row.Name(kNamespace);
  kind.queue = row.Name(kQueue);
  kind.priority = ReadPriority(row);
  kind.parts.clear();
  RowPart& part = kind.parts.emplace_back();
  part.pods = row.Count(TraceFact::kPods, 1, kMostPerJob).value_or(row.dialect() == TraceDialect::kAlibaba ? 1 : 0);
  part.nodes = std::max<std::int64_t>(row.Count(kNodes, 0, kMostPerJob).value_or(1), 1);
  part.cpu_milli =
      row.Has(TraceFact::kCpu) ? row.Quantity(TraceFact::kCpu) : row.Count(kCpuMilli, 0, kLargestAmount.value);
  part.memory_bytes = ReadRowMemory(row, part.nodes);
  if (row.Has(kGpus)) ReadGpus(row, part);
  if (row.dialect() == TraceDialect::kSlurm) ReadSlurmResources(row, kind.parts);
  if (row.dialect() == TraceDialect::kPbs) ReadPbsResources(row, kind.parts);
  if (const RowPart& first = kind.parts.front(); first.gpu_milli > 0 && std::max(first.pods, first.nodes) > 1) {
    row.table().Error(row.ColumnOf(kGpus), "a part of one GPU cannot be split among pods", "make the job one pod");
  }
}

}  // namespace fakefleet
