#include "scenarios/traces/slurm.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/core/amount.h"
#include "models/core/ascii.h"
#include "scenarios/traces/cells.h"

namespace fakefleet {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::optional<double> ParseUnsigned(std::string_view text) {
  return text.find_first_not_of("0123456789.") == kNowhere ? ascii::ParseDouble(text) : std::nullopt;
}

using enum TraceFact;

// Before Slurm 21.08, ReqMem ends in n or c: it is then for each node, or for each CPU.
void ReadSlurmMemory(const RowCells& row, RowPart& part) {
  std::string_view text = row[kSlurmMemory];
  std::int64_t times = 1;
  if (text.ends_with('n')) times = part.nodes;
  if (text.ends_with('c')) times = std::max<std::int64_t>(part.cpu_milli.value_or(0) / 1000, 1);
  if (text.ends_with('n') || text.ends_with('c') || text.ends_with('?')) text.remove_suffix(1);
  const std::optional<std::int64_t> bytes = ParseSlurmMemory(text);
  if (bytes && *bytes <= kLargestAmount.value / times) {
    part.memory_bytes = *bytes * times;
  } else {
    row.Refuse(kSlurmMemory, "an amount of memory", "write it as in 64G");
  }
}

std::optional<SlurmResources> ReadResourceList(const RowCells& row, TraceFact fact) {
  std::optional<SlurmResources> held = ParseSlurmResources(row[fact]);
  if (held && held->gpus <= kMostPerJob && held->nodes <= kMostPerJob) return held;
  row.Refuse(fact, "a list of resources", "write it as in cpu=8,mem=64G,node=1,gres/gpu=2");
  return std::nullopt;
}

// AllocGRES and ReqGRES count for the whole job, unless they say otherwise: PER_NODE:gpu:4.
std::optional<SlurmResources> ReadGres(const RowCells& row, std::int64_t nodes) {
  std::string_view text = row[kAllocatedGres];
  if (text.find("PER_") == std::string_view::npos) return ReadResourceList(row, kAllocatedGres);
  if (text.find("gpu") == std::string_view::npos) return std::nullopt;
  const std::string_view scope = ascii::TakeUntil(text, ':');
  const std::int64_t times = scope == "PER_NODE" ? nodes : 1;
  const bool has_nodes = row.Has(kNodes) || row.Has(kAllocatedTres) || row.Has(kRequestedTres);
  std::optional<SlurmResources> held = ParseSlurmResources(text);
  if ((scope != "PER_JOB" && (scope != "PER_NODE" || !has_nodes)) || !held || held->gpus == 0 ||
      held->gpus > kMostPerJob / times) {
    row.Refuse(kAllocatedGres, "enough to tell the job's GPUs", "add AllocGRES and NNodes to sacct's -o");
    return std::nullopt;
  }
  held->gpus *= times;
  for (auto& [type, gpus] : held->gpus_by_type) gpus *= times;
  return held;
}

// How many make a card is a setting of each site, which the log does not hold.
void ReadShares(const RowCells& row, const SlurmResources& held, RowPart& part) {
  for (std::size_t sort = 0; sort < kSlurmShares.size(); ++sort) {
    if (held.shares[sort] == 0) continue;
    if (const std::optional<std::int64_t> per_gpu = row.units().SharesPerGpu(sort)) {
      part.AskForCards(static_cast<double>(held.shares[sort]) / static_cast<double>(*per_gpu));
      continue;
    }
    row.table().Warn(
        row.ColumnOf(kAllocatedTres),
        fmt::format("gres/{0} is left out, since the log does not say how many make a GPU; give the file as "
                    "a workload's `trace` with perGpu: {{{0}: COUNT}}",
                    kSlurmShares[sort]));
  }
}

void SplitByType(const SlurmResources& held, std::vector<RowPart>& parts) {
  const RowPart whole = parts.front();
  parts.clear();
  std::int64_t untyped = whole.gpus;
  const auto add = [&](std::string_view type, std::int64_t gpus) {
    if (gpus == 0) return;
    const std::int64_t nodes = ((whole.nodes * gpus) + whole.gpus - 1) / whole.gpus;
    parts.push_back({.gpus = gpus, .nodes = nodes, .gpu_type = std::string(type)});
    untyped -= gpus;
  };
  for (const auto& [type, gpus] : held.gpus_by_type) add(type, std::min(gpus, untyped));
  add("", untyped);
  ShareOut(whole, &RowPart::cpu_milli, parts, &RowPart::gpus);
  ShareOut(whole, &RowPart::memory_bytes, parts, &RowPart::gpus);
}

}  // namespace

std::optional<std::int64_t> ParseSlurmMemory(std::string_view text) {
  const std::size_t unit = text.empty() ? kNowhere : std::string_view("KMGTP").find(text.back());
  if (unit != kNowhere) text.remove_suffix(1);
  const std::optional<double> number = ParseUnsigned(text);
  if (!number) return std::nullopt;
  const double bytes = std::ldexp(*number, unit == kNowhere ? 20 : 10 * static_cast<int>(unit + 1));
  return bytes <= static_cast<double>(kLargestAmount.value) ? std::optional<std::int64_t>(std::llround(bytes))
                                                            : std::nullopt;
}

std::optional<std::int64_t> ParseSlurmCount(std::string_view text) {
  if (text.ends_with('K')) {
    const std::optional<double> number = ParseUnsigned(text.substr(0, text.size() - 1));
    return number && *number <= 1e6 ? std::optional<std::int64_t>(std::llround(*number * 1024)) : std::nullopt;
  }
  return ascii::ParseInteger<std::uint32_t>(text);
}

std::optional<SlurmResources> ParseSlurmResources(std::string_view text) {
  SlurmResources resources;
  std::optional<std::int64_t> all_gpus;  // Slurm lists them once in all, and again by type.
  while (!text.empty()) {
    const std::string_view item = ascii::TakeUntil(text, ',');
    const std::size_t split = item.find_last_of("=:");
    if (split == kNowhere) return std::nullopt;
    std::string_view type = item.substr(0, split);
    if (type.starts_with("gres/")) ascii::TakeUntil(type, '/');
    const std::string_view key = ascii::TakeUntil(type, ':');
    const std::string_view value = item.substr(split + 1);
    const std::optional<std::int64_t> number = key == "mem" ? ParseSlurmMemory(value) : ParseSlurmCount(value);
    if (key == "cpu") {
      resources.cpus = number;
    } else if (key == "mem") {
      resources.memory_bytes = number;
    } else if (key == "node") {
      resources.nodes = number;
    } else if (key == "gpu" && type.empty()) {
      all_gpus = number;
    } else if (key == "gpu") {
      resources.gpus += resources.gpus_by_type.emplace_back(type, number.value_or(0)).second;
    } else if (const auto* const sort = std::ranges::find(kSlurmShares, key); sort != kSlurmShares.end()) {
      std::int64_t& shares = resources.shares[static_cast<std::size_t>(sort - kSlurmShares.begin())];
      shares = std::max(shares, number.value_or(0));
    } else {
      continue;
    }
    if (!number) return std::nullopt;
  }
  resources.gpus = all_gpus.value_or(resources.gpus);
  return resources;
}

void ReadSlurmResources(const RowCells& row, std::vector<RowPart>& parts) {
  std::optional<SlurmResources> held =
      ReadResourceList(row, row[kAllocatedTres].empty() ? kRequestedTres : kAllocatedTres);
  if (!held) return;
  RowPart& part = parts.front();
  if (held->cpus) part.cpu_milli = *held->cpus * 1000;
  if (held->nodes) part.nodes = std::max<std::int64_t>(*held->nodes, 1);
  if (!part.memory_bytes) part.memory_bytes = held->memory_bytes;
  if (!part.memory_bytes && !row[kSlurmMemory].empty()) ReadSlurmMemory(row, part);
  if (row.Has(kGpus)) return;
  // Older versions list GPUs here even if the accounting does not count them.
  if (held->gpus == 0 && !row[kAllocatedGres].empty()) held = ReadGres(row, part.nodes);
  if (!held) return;
  part.gpus = held->gpus;
  if (part.gpus == 0) {
    ReadShares(row, *held, part);
  } else if (held->gpus_by_type.size() == 1 && held->gpus_by_type.front().second == part.gpus) {
    part.gpu_type = held->gpus_by_type.front().first;
  } else if (!held->gpus_by_type.empty()) {
    SplitByType(*held, parts);
  }
}

SlurmSteps::SlurmSteps(const RowCells& row)
    : row_(row),
      of_jobs_(row.table().Find(
          {"User", "UID", "Group", "GID", "QOS", "Partition", "ReqTRES", "Priority", "Timelimit", "TimelimitRaw"})),
      of_steps_(row.table().Find({"NTasks"})),
      name_(row.table().Find({"JobName"})) {}

bool SlurmSteps::IsStep() {
  if (row_.dialect() != TraceDialect::kSlurm) return false;
  if (row_.Has(kSlurmId)) return row_.AsWritten(kSlurmId).find('.') != std::string_view::npos;
  if (of_jobs_) return row_.table()[*of_jobs_].empty();
  if (of_steps_) return !row_.table()[*of_steps_].empty();
  follows_step_ = LooksLikeStep();
  has_steps_ = has_steps_ || follows_step_;
  last_submit_ = row_[kSubmit];
  if (!follows_step_) {
    job_resources_ = row_[kAllocatedTres];
    job_end_ = row_[kEnd];
  }
  return follows_step_;
}

// With no column that settles it. Only a job has `billing`, and the step `extern`, which copies the job's resources.
bool SlurmSteps::LooksLikeStep() {
  if (name_ && ascii::IsOneOf(row_.table()[*name_], {"batch", "extern", "interactive"})) return true;
  const auto is_billed = [](std::string_view list) { return list.find("billing=") != std::string_view::npos; };
  const std::string_view resources = row_[kAllocatedTres];
  const bool is_with_step = follows_step_ && row_[kSubmit] == last_submit_;
  if (is_billed(job_resources_)) {
    return is_billed(resources) ? !name_ && is_with_step && resources == job_resources_ : !resources.empty();
  }
  // A step is submitted as it starts, and ends with its job at the latest.
  const bool may_be_step = row_.Has(kStart) ? row_[kSubmit] == row_[kStart] && row_[kEnd] <= job_end_ : is_with_step;
  if (has_steps_ && may_be_step) {
    row_.table().Guess(row_.ColumnOf(kSubmit), "a row that may be a step of the job above is taken for a job",
                       "export JobID too, or leave the steps out with sacct -X");
  }
  return false;
}

}  // namespace fakefleet
