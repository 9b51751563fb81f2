#include "scenarios/traces/formats.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "models/core/ids.h"
#include "scenarios/tables/header.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

using enum TraceFact;

struct Format {
  TraceDialect dialect;
  std::vector<std::string_view> signature;                      // A header that has all of these is of this format.
  std::vector<std::pair<TraceFact, std::string_view>> columns;  // Of two for one fact, the first that is there counts.
  std::vector<std::pair<std::string_view, std::string_view>> units;  // Columns, with the units that it defines.
};

std::vector<Format> PublishedFormats() {
  return {
      // Philly
      {TraceDialect::kPublished,
       {"timestamp", "duration", "num_gpus"},
       {{kSubmit, "timestamp"}, {kDuration, "duration"}, {kGpus, "num_gpus"}}},
      // Helios
      {TraceDialect::kPublished,
       {"submit_s", "duration_s", "gpus"},
       {{kName, "job_id"}, {kSubmit, "submit_s"}, {kDuration, "duration_s"}, {kGpus, "gpus"}}},
      // Acme's cluster Kalos, whose `duration` includes the wait.
      {TraceDialect::kAcme,
       {"submit_time", "start_time", "end_time", "gpu_num", "mem_per_pod_GB"},
       {{kName, "job_id"},
        {kSubmit, "submit_time"},
        {kStart, "start_time"},
        {kEnd, "end_time"},
        {kGpus, "gpu_num"},
        {kNodes, "node_num"},
        {kCpu, "cpu_num"},
        {kMemoryPerNode, "mem_per_pod_GB"}}},
      // Acme's cluster Seren, and Helios's own logs
      {TraceDialect::kAcme,
       {"submit_time", "duration", "gpu_num"},
       {{kName, "job_id"},
        {kSubmit, "submit_time"},
        {kStart, "start_time"},
        {kEnd, "end_time"},
        {kDuration, "duration"},
        {kGpus, "gpu_num"},
        {kNodes, "node_num"},
        {kCpu, "cpu_num"}}},
      // Tiresias
      {TraceDialect::kPublished,
       {"submit_time", "duration", "num_gpu"},
       {{kName, "job_id"}, {kSubmit, "submit_time"}, {kDuration, "duration"}, {kGpus, "num_gpu"}}},
      // Eagle. The unit of its mem_req is not published.
      {TraceDialect::kPublished,
       {"submit_time", "run_time", "gpus_req"},
       {{kName, "job_id"},
        {kSubmit, "submit_time"},
        {kDuration, "run_time"},
        {kGpus, "gpus_req"},
        {kNodes, "nodes_req"},
        {kCpu, "processors_req"},
        {kEstimate, "wallclock_req"}}},
      // Alibaba 2025
      {TraceDialect::kAlibaba,
       {"instance_sn", "gpu_request", "deletion_time"},
       {{kName, "instance_sn"},
        {kSubmit, "creation_time"},
        {kStart, "scheduled_time"},
        {kEnd, "deletion_time"},
        {kGpus, "gpu_request"},
        {kCpu, "cpu_request"},
        {kMemory, "memory_request"}},
       {{"memory_request", "GiB"}}},
      // Alibaba 2023
      {TraceDialect::kAlibaba,
       {"cpu_milli", "num_gpu", "gpu_milli"},
       {{kName, "name"},
        {kSubmit, "creation_time"},
        {kStart, "scheduled_time"},
        {kEnd, "deletion_time"},
        {kGpus, "num_gpu"},
        {kGpuMilli, "gpu_milli"},
        {kCpuMilli, "cpu_milli"},
        {kMemoryMib, "memory_mib"},
        {kModels, "gpu_spec"}}},
  };
}

Format SlurmFormat() {
  return {TraceDialect::kSlurm,
          {},
          {{kName, "JobID"},
           {kName, "JobIDRaw"},
           {kSlurmId, "JobID"},
           {kSlurmId, "JobIDRaw"},
           {kSubmit, "Submit"},
           {kEligible, "Eligible"},
           {kStart, "Start"},
           {kEnd, "End"},
           {kDuration, "ElapsedRaw"},
           {kDuration, "Elapsed"},
           {kEstimate, "Timelimit"},
           {kEstimateMinutes, "TimelimitRaw"},
           {kAllocatedTres, "AllocTRES"},
           {kAllocatedGres, "AllocGRES"},
           {kAllocatedGres, "ReqGRES"},
           {kRequestedTres, "ReqTRES"},
           {kNodes, "NNodes"},
           {kNodes, "AllocNodes"},
           {kCpu, "AllocCPUS"},
           {kCpu, "NCPUS"},
           {kCpu, "ReqCPUS"},
           {kSlurmMemory, "ReqMem"}}};
}

// The memory in such a log is that of a machine of CPUs, and is not read.
Format StandardWorkloadFormat() {
  return {TraceDialect::kStandardWorkload,
          {},
          {{kName, "job"},
           {kSubmit, "submit"},
           {kDuration, "run"},
           {kGpus, "processors"},
           {kEstimate, "requested_time"},
           {kStatus, "status"},
           {kPrecedingJob, "preceding_job"}},
          {{"submit", "s"}}};
}

// ReadPbsResources reads what the job asked for.
Format PbsFormat() {
  return {TraceDialect::kPbs,
          {},
          {{kName, "id"},
           {kStatus, "record"},
           {kSubmit, "ctime"},
           {kEligible, "etime"},
           {kStart, "start"},
           {kEnd, "end"},
           {kDuration, "resources_used.walltime"},
           {kEstimate, "Resource_List.walltime"}},
          {{"ctime", "s"}}};
}

Format NativeFormat() {
  Format format{.dialect = TraceDialect::kNative, .signature = {"submit", "duration", "gpus"}};
  for (const std::string_view name : kTraceFactNames) {
    format.columns.emplace_back(static_cast<TraceFact>(format.columns.size()), name);
  }
  return format;
}

Format Recognise(const TableReader& table) {
  if (table.log() != nullptr) return table.log() == &kPbsLog ? PbsFormat() : StandardWorkloadFormat();
  const auto matches = [&table](const Format& format) {
    return std::ranges::all_of(format.signature, [&](std::string_view name) { return table.Find({name}).has_value(); });
  };
  if (matches(NativeFormat())) return NativeFormat();
  for (const Format& format : PublishedFormats()) {
    if (matches(format)) return format;
  }
  const bool is_slurm =
      table.Find({"AllocTRES", "ReqTRES", "AllocGRES", "ReqGRES", "AllocCPUS", "NCPUS", "NNodes", "AllocNodes"}) ||
      (table.Find({"JobID", "JobIDRaw"}) && table.Find({"Elapsed", "ElapsedRaw"}));
  return is_slurm ? SlurmFormat() : NativeFormat();
}

// A last word is a unit only in the name of a time that is needed: beside `memory`, memory_gb may be something else.
std::optional<TableColumn> FindFact(const TableReader& table, TraceFact fact, std::string_view name) {
  const std::optional<TableColumn> exact = table.Find({name});
  if (exact || MeasuredBy(fact) == Measured::kText) return exact;
  const std::optional<TableColumn> column = table.FindWithUnit(name);
  if (!column) return std::nullopt;
  const HeadingParts heading = SplitHeading(table.header()[Index(*column)]);
  const bool is_needed_time = fact == kDuration || MeasuredBy(fact) == Measured::kInstant;
  return heading.is_bracketed || (is_needed_time && SecondsInUnit(heading.unit)) ? column : std::nullopt;
}

bool StartsWithPlainHeader(std::string_view text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const auto separators =
      std::ranges::count_if(line, [](char c) { return c == ',' || c == '|' || c == ';' || c == '\t'; });
  return separators >= 2 && line.find_first_of(":{[#") == std::string_view::npos && !line.starts_with('-') &&
         !line.starts_with('\t');
}

}  // namespace

std::optional<TraceFact> FactOfKey(const Field& entry) {
  const auto* const name = std::ranges::find(kTraceFactNames, entry.Key());
  if (name != kTraceFactNames.end()) return static_cast<TraceFact>(name - kTraceFactNames.begin());
  entry.Error("is nothing that a trace can state", Suggest(entry.Key(), kTraceFactNames));
  return std::nullopt;
}

Measured MeasuredBy(TraceFact fact) {
  switch (fact) {
    case kSubmit:
    case kEligible:
    case kStart:
    case kEnd:
      return Measured::kInstant;
    case kDuration:
    case kEstimate:
      return Measured::kLength;
    case kGpus:
    case TraceFact::kPods:
    case kNodes:
    case kCpuMilli:
    case kMemoryMib:
    case kGpuMilli:
    case kEstimateMinutes:
      return Measured::kCount;
    case TraceFact::kCpu:
      return Measured::kCpu;
    case TraceFact::kMemory:
    case kMemoryPerNode:
      return Measured::kMemory;
    default:
      return Measured::kText;
  }
}

TraceLayout::TraceLayout(const TableReader& table) {
  const Format format = Recognise(table);
  dialect_ = format.dialect;
  for (const auto& [fact, name] : format.columns) {
    if (!(*this)[fact]) Set(fact, FindFact(table, fact, name));
  }
  for (const auto& [name, unit] : format.units) {
    if (const std::optional<TableColumn> column = table.Find({name})) units_.emplace(*column, unit);
  }
}

std::string_view TraceLayout::UnitOf(TableColumn column) const {
  const auto found = units_.find(column);
  return found == units_.end() ? std::string_view{} : found->second;
}

bool TraceLayout::Uses(TableColumn column) const { return std::ranges::find(columns_, column) != columns_.end(); }

std::vector<TraceFact> TraceLayout::FactsRead() const {
  std::vector<TraceFact> facts;
  for (const TraceFact fact : IdsBelow<TraceFact>(columns_.size())) {
    const bool is_needless = (fact == kStart || fact == kEnd) && (*this)[kDuration];
    if ((*this)[fact] && !is_needless) facts.push_back(fact);
  }
  return facts;
}

std::vector<std::string_view> KnownColumns(const std::optional<Field>& entry) {
  std::vector<std::string_view> names{"sn", "cpu_milli", "memory_mib", "gpu", "model"};  // Of a node list.
  std::vector<Format> formats = PublishedFormats();
  formats.insert(formats.end(), {NativeFormat(), SlurmFormat()});
  for (const Format& format : formats) {
    for (const auto& [fact, name] : format.columns) names.push_back(name);
  }
  if (!entry) return names;
  for (const Field& column : (*entry)["columns"].Entries()) names.push_back(column.Scalar().value_or(""));
  for (const Field& condition : (*entry)["where"].Entries()) names.push_back(condition.Key());
  return names;
}

bool IsNodeList(const TableReader& table) { return table.Find({"sn"}) && table.Find({"cpu_milli", "gpu", "model"}); }

bool StartsLikeTable(std::string_view text) {
  if (StartsWithPlainHeader(text)) return true;
  // A manifest may hold a table, in a ConfigMap or a comment.
  if (text.find_first_of("{[") == text.find_first_not_of(" \t\r\n")) return false;
  if (text.find("apiVersion") != std::string_view::npos || text.find("kind:") != std::string_view::npos) return false;
  ByteSource source(text);
  TableLines lines(source);
  return FindHeader(lines, KnownColumns(std::nullopt)).is_recognised;
}

}  // namespace fakefleet
