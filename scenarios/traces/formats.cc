#include "scenarios/traces/formats.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace fakefleet {
namespace {

using enum TraceFact;

struct Format {
  TraceDialect dialect;
  std::vector<std::string_view> signature;                      // A header that has all of these is of this format.
  std::vector<std::pair<TraceFact, std::string_view>> columns;  // Of two for one fact, the first that is there counts.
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
      // Tiresias, and Helios's own logs
      {TraceDialect::kPublished,
       {"submit_time", "duration", "num_gpu"},
       {{kName, "job_id"}, {kSubmit, "submit_time"}, {kDuration, "duration"}, {kGpus, "num_gpu"}}},
      {TraceDialect::kPublished,
       {"submit_time", "duration", "gpu_num"},
       {{kName, "job_id"}, {kSubmit, "submit_time"}, {kDuration, "duration"}, {kGpus, "gpu_num"}}},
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
           {kStart, "Start"},
           {kEnd, "End"},
           {kDuration, "ElapsedRaw"},
           {kDuration, "Elapsed"},
           {kEstimate, "Timelimit"},
           {kEstimateMinutes, "TimelimitRaw"},
           {kAllocatedTres, "AllocTRES"},
           {kAllocatedTres, "AllocGRES"},
           {kRequestedTres, "ReqTRES"},
           {kNodes, "NNodes"},
           {kNodes, "AllocNodes"},
           {kCpu, "AllocCPUS"},
           {kCpu, "NCPUS"},
           {kCpu, "ReqCPUS"},
           {kSlurmMemory, "ReqMem"}}};
}

Format NativeFormat() {
  Format format{.dialect = TraceDialect::kNative, .signature = {"submit", "duration", "gpus"}};
  for (const std::string_view name : kTraceFactNames) {
    format.columns.emplace_back(static_cast<TraceFact>(format.columns.size()), name);
  }
  return format;
}

Format Recognise(const TableReader& table) {
  const auto matches = [&table](const Format& format) {
    return std::ranges::all_of(format.signature, [&](std::string_view name) { return table.Find({name}).has_value(); });
  };
  if (matches(NativeFormat())) return NativeFormat();
  for (const Format& format : PublishedFormats()) {
    if (matches(format)) return format;
  }
  const bool is_slurm = table.Find({"AllocTRES", "ReqTRES", "AllocGRES", "AllocCPUS", "NCPUS", "NNodes"}) ||
                        (table.Find({"JobID", "JobIDRaw"}) && table.Find({"Elapsed", "ElapsedRaw"}));
  return is_slurm ? SlurmFormat() : NativeFormat();
}

}  // namespace

TraceLayout::TraceLayout(const TableReader& table) {
  const Format format = Recognise(table);
  dialect_ = format.dialect;
  for (const auto& [fact, name] : format.columns) {
    if (!(*this)[fact]) Set(fact, table.Find({name}));
  }
}

bool TraceLayout::Uses(TableColumn column) const { return std::ranges::find(columns_, column) != columns_.end(); }

bool StartsLikeTable(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  const auto separators =
      std::ranges::count_if(line, [](char c) { return c == ',' || c == '|' || c == ';' || c == '\t'; });
  return separators >= 2 && line.find_first_of(":{[#") == std::string_view::npos && !line.starts_with('-') &&
         !line.starts_with('\t');
}

}  // namespace fakefleet
