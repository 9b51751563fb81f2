// The resources in a row of PBS's or Torque's accounting log.

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/core/amount.h"
#include "models/core/ascii.h"
#include "models/core/ids.h"
#include "scenarios/text/quote.h"
#include "scenarios/traces/cells.h"
#include "scenarios/traces/rows.h"

namespace fakefleet {
namespace {

std::optional<std::int64_t> ParsePbsCount(std::string_view text) {
  const std::optional<std::uint32_t> count = ascii::ParseInteger<std::uint32_t>(text);
  return count <= kMostPerJob ? count : std::nullopt;
}

// Bytes or words, with a prefix that is a power of 1024: 64gb.
std::optional<std::int64_t> ParsePbsSize(std::string_view text) {
  constexpr double kBytesInWord = 8;
  const std::string_view digits = ascii::TakeDigits(text);
  double bytes = ascii::ValueOf(digits) + ascii::TakeFraction(text);
  if (const std::size_t prefix = std::string_view("kmgtp").find(text.empty() ? ' ' : ascii::Lower(text.front()));
      prefix != std::string_view::npos) {
    bytes = std::ldexp(bytes, 10 * static_cast<int>(prefix + 1));
    text.remove_prefix(1);
  }
  if (ascii::IsOneOf(text, {"w"})) bytes *= kBytesInWord;
  if (digits.empty() || !ascii::IsOneOf(text, {"", "b", "w"}) || bytes > static_cast<double>(kLargestAmount.value)) {
    return std::nullopt;
  }
  return std::llround(bytes);
}

// Sets what PBS or Torque means by KEY=VALUE, if anything. False if the value is not of its form.
bool SetPbsResource(std::string_view key, std::string_view value, RowPart& part) {
  if (key == "mem") return (part.memory_bytes = ParsePbsSize(value)).has_value();
  const std::optional<std::int64_t> count = ParsePbsCount(value);
  if (ascii::IsOneOf(key, {"ngpus", "gpus", "gpu"})) {
    part.gpus = count.value_or(0);
  } else if (ascii::IsOneOf(key, {"ncpus", "ppn", "procs"})) {
    part.cpu_milli = count.value_or(0) * 1000;
  } else {
    if (ascii::IsOneOf(key, {"gpu_type", "gpu_model"})) part.gpu_type = value;
    return true;
  }
  return count.has_value();
}

// PBS's select, 2:ncpus=8:ngpus=4+1:ncpus=2, or Torque's nodes, 2:ppn=8:gpus=4+HOST:ppn=2. False if it is neither.
bool ParseChunks(std::string_view text, std::vector<RowPart>& parts) {
  std::int64_t all = 0;
  text = text.substr(0, text.find('#'));  // Torque's properties of all nodes follow.
  while (!text.empty()) {
    std::string_view chunk = ascii::TakeUntil(text, '+');
    const std::string_view first = chunk.substr(0, chunk.find(':'));
    const bool is_counted = !first.empty() && std::ranges::all_of(first, ascii::IsDigit);
    const std::int64_t count = is_counted ? ParsePbsCount(first).value_or(kMostPerJob + 1) : 1;
    RowPart each;
    while (!chunk.empty()) {
      std::string_view value = ascii::TakeUntil(chunk, ':');
      const bool is_property = value.find('=') == std::string_view::npos;
      const std::string_view key = ascii::TakeUntil(value, '=');
      if (!is_property && !SetPbsResource(key, value, each)) return false;
    }
    all += count * std::max<std::int64_t>(each.gpus, 1);
    if (all > kMostPerJob) return false;
    if (count == 0) continue;
    each.nodes = parts.empty() ? 0 : parts.back().nodes;
    if (parts.empty() || parts.back() != each) parts.emplace_back(std::move(each)).nodes = 0;
    parts.back().nodes += count;
  }
  for (RowPart& part : parts) {
    if (part.memory_bytes > kLargestAmount.value / part.nodes) return false;
    part.gpus *= part.nodes;
    if (part.cpu_milli) *part.cpu_milli *= part.nodes;
    if (part.memory_bytes) *part.memory_bytes *= part.nodes;
  }
  return true;
}

// PBS's exec_vnode has brackets for each chunk, in the order of select: (a:ngpus=4)+(b[0]:ngpus=2+b[1]:ngpus=2).
bool AddGpusOfVnodes(std::string_view text, std::vector<RowPart>& parts) {
  auto part = parts.begin();
  std::int64_t chunks = 0, all = 0;
  while (!text.empty()) {
    std::string_view chunk = ascii::TakeUntil(text, ')');
    ascii::TakeUntil(chunk, '(');
    std::vector<RowPart> vnodes;
    if (chunk.empty() || !ParseChunks(chunk, vnodes)) return false;
    for (const RowPart& vnode : vnodes) {
      part->gpus += vnode.gpus;
      all += vnode.gpus;
    }
    if (++chunks == part->nodes && part + 1 != parts.end()) {
      ++part;
      chunks = 0;
    }
  }
  return all <= kMostPerJob;
}

// Torque's exec_gpus names each card: a-gpu/0+a-gpu/1.
bool AddNamedGpus(std::string_view text, RowPart& part) {
  for (; !text.empty(); ++part.gpus) {
    std::string_view index = ascii::TakeUntil(text, '+');
    ascii::TakeUntil(index, '/');
    if (!ParsePbsCount(index)) return false;
  }
  return part.gpus <= kMostPerJob;
}

// Generic resources, such as matlab+gpu:2 or gpu:h100:2.
bool AddGenericGpus(std::string_view text, RowPart& part) {
  while (!text.empty()) {
    std::string_view item = text.substr(0, text.find_first_of("+%,"));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    if (!ascii::IsOneOf(ascii::TakeUntil(item, ':'), {"gpu", "gpus"})) continue;
    if (item.find(':') != std::string_view::npos) part.gpu_type = ascii::TakeUntil(item, ':');
    const std::optional<std::int64_t> count = item.empty() ? 1 : ParsePbsCount(item);
    if (!count) return false;
    part.gpus += *count * part.nodes;
    if (part.gpus > kMostPerJob) return false;
  }
  return true;
}

// For a job that asks for no GPUs in the usual ways: those that it was given, or else a generic resource.
void ReadOtherPbsGpus(const TableReader& table, std::vector<RowPart>& parts) {
  RowPart& largest = *std::ranges::max_element(parts, {}, &RowPart::nodes);
  for (const TableColumn column : IdsBelow<TableColumn>(table.header().size())) {
    const std::string_view key = table.header()[Index(column)];
    const std::string_view text = table[column];
    bool is_valid = true;
    if (key == "exec_vnode") {
      is_valid = text.find("gpu") == std::string_view::npos || AddGpusOfVnodes(text, parts);
    } else if (key == "exec_gpus") {
      is_valid = AddNamedGpus(text, largest);
    } else if (key == "Resource_List.gres") {
      is_valid = AddGenericGpus(text, largest);
      if (is_valid && largest.gpus > 0 && (largest.nodes > 1 || parts.size() > 1)) {
        table.Guess(column, "GPUs that are a generic resource of a job of several nodes are taken to be for each node",
                    "state the job's GPUs as Resource_List.gpus");
      }
    } else {
      continue;
    }
    if (!is_valid) {
      table.Error(column, Quote(text) + " does not say how many GPUs the job had", "state them as Resource_List.gpus");
      for (RowPart& part : parts) part.gpus = 0;
      return;
    }
    if (std::ranges::max(parts, {}, &RowPart::gpus).gpus > 0) return;
  }
}

}  // namespace

void ReadPbsResources(const RowCells& row, std::vector<RowPart>& parts) {
  constexpr std::string_view kPrefix = "Resource_List.";
  const RowPart stated = std::exchange(parts, {}).front();
  RowPart whole;
  const TableReader& table = row.table();
  for (const TableColumn column : IdsBelow<TableColumn>(table.header().size())) {
    std::string_view key = table.header()[Index(column)];
    if (table[column].empty() || !key.starts_with(kPrefix)) continue;
    key.remove_prefix(kPrefix.size());
    // The fullest of the three comes first.
    const bool has_chunks = key == "select" || key == "nodes" || key == "nodect";
    if (has_chunks ? !parts.empty() || ParseChunks(table[column], parts) : SetPbsResource(key, table[column], whole)) {
      continue;
    }
    table.Error(column, Quote(table[column]) + " is not a request of PBS",
                "write a count, a size such as 64gb, or chunks such as 2:ncpus=8:ngpus=4");
    parts = {stated};
    return;
  }
  if (parts.empty()) parts.emplace_back();

  // What the chunks leave unsaid may be stated for the job as a whole.
  for (const auto amount : {&RowPart::cpu_milli, &RowPart::memory_bytes}) {
    if (stated.*amount) whole.*amount = stated.*amount;
    const auto states = [amount](const RowPart& part) { return (part.*amount).has_value(); };
    if (stated.*amount || std::ranges::none_of(parts, states)) ShareOut(whole, amount, parts, &RowPart::nodes);
  }
  if (std::ranges::max(parts, {}, &RowPart::gpus).gpus == 0) {
    std::ranges::max_element(parts, {}, &RowPart::nodes)->gpus = row.Has(TraceFact::kGpus) ? stated.gpus : whole.gpus;
    if (!row.Has(TraceFact::kGpus) && whole.gpus == 0) ReadOtherPbsGpus(table, parts);
  }
}

}  // namespace fakefleet
