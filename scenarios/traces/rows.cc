#include "scenarios/traces/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "models/core/amount.h"
#include "scenarios/text/quantity.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/time.h"
#include "scenarios/text/timestamp.h"
#include "scenarios/traces/slurm.h"

namespace fakefleet {
namespace {

using enum TraceFact;

constexpr std::int64_t kMostPerJob = 1'000'000;  // Of GPUs, and of pods.
constexpr std::int64_t kMib = 1 << 20;

// Slurm has words for what has not happened.
bool IsBlank(std::string_view cell) { return cell.empty() || cell == "None" || cell == "Unknown"; }

// RFC 3339, in which a space may stand for the T. Without a zone it is taken as UTC.
std::optional<Duration> ParseDate(std::string_view text) {
  constexpr std::size_t kDateLength = 10;
  constexpr std::size_t kLengthToSeconds = 19;
  std::array<char, 48> buffer{};
  if (text.size() < kLengthToSeconds || text.size() >= buffer.size()) return std::nullopt;
  std::size_t size = text.copy(buffer.data(), text.size());
  if (buffer[kDateLength] == ' ') buffer[kDateLength] = 'T';
  if (text.find_first_of("Z+-", kLengthToSeconds) == std::string_view::npos) buffer[size++] = 'Z';
  const std::optional<std::int64_t> unix_s = ParseTimestamp({buffer.data(), size});
  if (!unix_s || *unix_s < 0 || std::chrono::seconds{*unix_s} > kLongestTime) return std::nullopt;
  std::string_view fraction = text.substr(kLengthToSeconds);
  fraction = fraction.substr(0, fraction.find_first_of("Z+-"));
  return std::chrono::seconds{*unix_s} +
         (fraction.empty() ? Duration{} : ParseTime(fmt::format("0{}", fraction)).value_or(Duration{}));
}

}  // namespace

std::string_view RowReader::Cell(TraceFact fact) const {
  const std::optional<TableColumn> column = layout_[fact];
  return column ? table_[*column] : std::string_view{};
}

TableColumn RowReader::ColumnOf(TraceFact fact) const { return layout_[fact].value_or(TableColumn{}); }

void RowReader::Refuse(TraceFact fact, std::string_view wanted, std::string fix) const {
  table_.Error(ColumnOf(fact), fmt::format("{} is not {}", Quote(Cell(fact)), wanted), std::move(fix));
}

bool RowReader::IsStep() const { return Cell(kSlurmId).find('.') != std::string_view::npos; }

bool RowReader::HasRun() const {
  if (layout_.dialect() != TraceDialect::kSlurm) return true;
  const bool has_no_start = layout_[kStart] && IsBlank(Cell(kStart));
  const bool has_no_time = Cell(kDuration) == "00:00:00" || Cell(kDuration) == "0" ||
                           (layout_[kStart] && !layout_[kDuration] && Cell(kStart) == Cell(kEnd));
  const bool held_nothing = layout_[kAllocatedTres] && Cell(kAllocatedTres).empty();
  const bool is_running = layout_[kEnd] && IsBlank(Cell(kEnd));
  const auto warn = [this](std::string_view text) {
    if (!diagnostics_.Repeat(text)) diagnostics_.Warn(table_.Locate(ColumnOf(kName)), std::string(text));
  };
  if (has_no_start || (has_no_time && held_nothing)) {
    warn("a job that never started has no duration, and is left out");
    return false;
  }
  if (is_running) {
    warn(layout_[kDuration] ? "a job that was still running lasts only as long as it had run"
                            : "a job that was still running has no duration, and is left out");
  }
  return !is_running || layout_[kDuration].has_value();
}

std::optional<std::int64_t> RowReader::Count(TraceFact fact, std::int64_t min, std::int64_t max) const {
  return Cell(fact).empty() ? std::nullopt : table_.Integer(ColumnOf(fact), min, max);
}

std::optional<std::int64_t> RowReader::Quantity(TraceFact fact) const {
  if (Cell(fact).empty()) return std::nullopt;
  if (const auto quantity = ParseQuantity(Cell(fact)); quantity && !quantity->negative) {
    const std::int64_t amount = fact == TraceFact::kCpu ? quantity->thousandths : quantity->units;
    if (amount <= kLargestAmount.value) return amount;
  }
  Refuse(fact, "a quantity", fact == TraceFact::kCpu ? "write it as in 8 or 500m" : "write it as in 64Gi");
  return std::nullopt;
}

void RowReader::ReadGpus(RowKind& kind) const {
  const double gpus = table_.Number(ColumnOf(kGpus), 0, kMostPerJob).value_or(0);
  kind.gpus = std::llround(std::ceil(gpus));
  std::int64_t milli = gpus < 1 ? std::llround(gpus * 1000) : 1000;
  if (gpus > 0 && (milli == 0 || (gpus > 1 && gpus != std::ceil(gpus)))) {
    Refuse(kGpus, "whole GPUs or a part of one", "write a whole number, or one from 0.001 to 0.999");
  }
  if (kind.gpus > 0) milli = Count(kGpuMilli, kind.gpus == 1 ? 1 : 1000, 1000).value_or(milli);
  kind.gpu_milli = static_cast<std::int32_t>(milli % 1000);
}

void RowReader::ReadSlurmResources(RowKind& kind) const {
  const TraceFact fact = Cell(kAllocatedTres).empty() ? kRequestedTres : kAllocatedTres;
  const std::optional<SlurmResources> held = ParseSlurmResources(Cell(fact));
  if (!held || held->gpus > kMostPerJob || held->nodes > kMostPerJob) {
    Refuse(fact, "a list of resources", "write it as in cpu=8,mem=64G,node=1,gres/gpu=2");
    return;
  }
  if (!layout_[kGpus]) kind.gpus = held->gpus;
  if (held->cpus) kind.cpu_milli = *held->cpus * 1000;
  if (held->nodes) kind.nodes = std::max<std::int64_t>(*held->nodes, 1);
  if (!kind.memory_bytes) kind.memory_bytes = held->memory_bytes;
  if (!kind.memory_bytes && !Cell(kSlurmMemory).empty()) ReadSlurmMemory(kind);
}

// Before Slurm 21.08, ReqMem ends in n or c: it is then for each node, or for each CPU.
void RowReader::ReadSlurmMemory(RowKind& kind) const {
  std::string_view text = Cell(kSlurmMemory);
  std::int64_t times = 1;
  if (text.ends_with('n')) times = kind.nodes;
  if (text.ends_with('c')) times = std::max<std::int64_t>(kind.cpu_milli.value_or(0) / 1000, 1);
  if (text.ends_with('n') || text.ends_with('c') || text.ends_with('?')) text.remove_suffix(1);
  const std::optional<std::int64_t> bytes = ParseSlurmMemory(text);
  if (bytes && *bytes <= kLargestAmount.value / times) {
    kind.memory_bytes = *bytes * times;
  } else {
    Refuse(kSlurmMemory, "an amount of memory", "write it as in 64G");
  }
}

RowKind RowReader::Kind() const {
  RowKind kind{
      .pods = Count(TraceFact::kPods, 1, kMostPerJob).value_or(layout_.dialect() == TraceDialect::kAlibaba ? 1 : 0),
      .nodes = std::max<std::int64_t>(Count(kNodes, 0, kMostPerJob).value_or(1), 1),
      .cpu_milli = layout_[TraceFact::kCpu] ? Quantity(TraceFact::kCpu) : Count(kCpuMilli, 0, kLargestAmount.value),
      .memory_bytes = Quantity(TraceFact::kMemory),
      .models = std::string(Cell(kModels)),
      .namespace_name = std::string(Cell(kNamespace)),
      .queue = std::string(Cell(kQueue)),
      .priority = std::string(Cell(kPriority))};
  if (const auto mib = Count(kMemoryMib, 0, kLargestAmount.value / kMib); mib && !layout_[TraceFact::kMemory]) {
    kind.memory_bytes = *mib * kMib;
  }
  if (layout_[kGpus]) ReadGpus(kind);
  if (layout_.dialect() == TraceDialect::kSlurm) ReadSlurmResources(kind);
  if (kind.gpu_milli > 0 && std::max(kind.pods, kind.nodes) > 1) {
    table_.Error(ColumnOf(kGpus), "a part of one GPU cannot be split among pods", "make the job one pod");
  }
  return kind;
}

Duration RowReader::Span(TraceFact fact) const {
  const std::string_view text = Cell(fact);
  const auto span = text.find(':') == std::string_view::npos ? ParseTime(text) : ParseSlurmDuration(text);
  if (!span) Refuse(fact, "a length of time", "write seconds from 0, or a time such as 1h30m or 01:30:00");
  return span.value_or(Duration{});
}

Duration RowReader::Instant(TraceFact fact) {
  const std::optional<Duration> date = ParseDate(Cell(fact));
  const std::optional<Duration> instant = date ? date : ParseTime(Cell(fact));
  if (!instant) {
    Refuse(fact, "a time", "write seconds from 0, or a time such as 1h30m or 2025-03-01T12:00:00");
  } else if (has_dates_.value_or(date.has_value()) == date.has_value()) {
    has_dates_ = date.has_value();
  } else {
    Refuse(fact, date ? "a time from the start, as those before it are" : "a date, as the times before it are",
           "write all times in one way");
  }
  return instant.value_or(Duration{});
}

Duration RowReader::Length(Duration submit) {
  if (layout_[kDuration]) return Span(kDuration);
  if (!layout_[kEnd] || (layout_.dialect() == TraceDialect::kAlibaba && Cell(kEnd).empty())) return kForever;
  const std::size_t earlier_errors = diagnostics_.error_count();
  const Duration start = Cell(kStart).empty() ? submit : Instant(kStart);
  const Duration end = Instant(kEnd);
  if (end < start && diagnostics_.error_count() == earlier_errors) {
    table_.Error(ColumnOf(kEnd), "the job ends before it starts", "correct one of the two times");
  }
  return end - start;
}

Duration RowReader::Limit() const {
  const TraceFact fact = layout_[kEstimate] ? kEstimate : kEstimateMinutes;
  const std::string_view text = Cell(fact);
  if (text.empty() || text == "UNLIMITED" || text == "Partition_Limit" || text == "INVALID") return kForever;
  if (fact == kEstimate) return Span(fact);
  return std::chrono::minutes{Count(fact, 0, kLongestTime / std::chrono::minutes{1}).value_or(0)};
}

TraceRow RowReader::Times() {
  const Duration submit = layout_[kSubmit] ? Instant(kSubmit) : Duration{};
  return {.submit = submit, .duration = Length(submit), .estimate = Limit()};
}

}  // namespace fakefleet
