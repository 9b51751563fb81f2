#include "reports/store/pod_blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "models/core/check.h"

namespace fakefleet {
namespace {

// In the order of Codes.
constexpr auto kFieldNames = std::to_array<std::string_view>({"series", "copy", "replica", "node", "phase", "whole_job",
                                                              "message", "devices", "submitted", "bound", "finished"});

constexpr std::uint64_t kNull = 0;

std::uint64_t Code(std::uint64_t value) { return value + 1; }

template <Id T>
std::uint64_t Code(T id) {
  return id == kNo<T> ? kNull : Code(Index(id));
}

std::uint64_t Code(SimTime time) {
  Check(time >= SimTime{}, "nothing happens before the start");
  return time == kNever ? kNull : Code(time.since_start.count());
}

std::array<std::uint64_t, kFieldNames.size()> Codes(const PodRecord& pod) {
  return {Code(pod.series),    Code(pod.copy),         Code(pod.replica), Code(pod.node),
          Code(pod.phase),     Code(pod.is_whole_job), Code(pod.message), Code(pod.devices),
          Code(pod.submitted), Code(pod.bound),        Code(pod.finished)};
}

// The numbers 00 to 99.
constexpr auto kDigitPairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (int n = 0; n < 100; ++n) pairs[n] = {static_cast<char>('0' + n / 10), static_cast<char>('0' + n % 10)};
  return pairs;
}();

// With leading zeros. Knowing the width makes this several times as fast as a general formatter.
void WriteDigits(std::uint64_t number, char* out, std::size_t width) {
  for (; width >= 2; width -= 2, number /= 100) std::memcpy(out + width - 2, kDigitPairs[number % 100].data(), 2);
  if (width == 1) *out = static_cast<char>('0' + number);
}

}  // namespace

std::string PodBlocksSchema() {
  std::string fields, slots = "(0)";
  for (const std::string_view name : kFieldNames) {
    fields += fmt::format(
        ",\n  CASE typeof({0}) WHEN 'blob' THEN "
        "nullif(CAST(substr({0}, slot * length({0}) / count + 1, length({0}) / count) AS INTEGER), 0) - 1 "
        "ELSE {0} END AS {0}",
        name);
  }
  for (std::size_t slot = 1; slot < kPodsPerBlock; ++slot) slots += fmt::format(",({})", slot);
  return fmt::format(
      "CREATE TABLE _pod_blocks(id INTEGER PRIMARY KEY, count, {});\n"
      "CREATE TABLE _slots(slot INTEGER PRIMARY KEY);\n"
      "INSERT INTO _slots VALUES {};\n"
      "CREATE VIEW _pods AS SELECT id{}\nFROM _pod_blocks CROSS JOIN _slots ON slot < count;",
      fmt::join(kFieldNames, ", "), slots, fields);
}

void PodBlockWriter::Add(const PodRecord& pod) {
  const std::array<std::uint64_t, kFields> codes = Codes(pod);
  for (std::size_t field = 0; field < kFields; ++field) codes_[field][count_] = codes[field];
  if (++count_ == kPodsPerBlock) Flush();
}

void PodBlockWriter::Flush() {
  if (count_ == 0) return;
  [this]<std::size_t... Field>(std::index_sequence<Field...>) {
    blocks_.Append(count_, Pack(Field)...);
  }(std::make_index_sequence<kFields>());
  count_ = 0;
}

StagedTable::NumberOrBlob PodBlockWriter::Pack(std::size_t field) {
  const std::span codes(codes_[field].data(), count_);
  const std::uint64_t first = codes.front();
  if (std::ranges::all_of(codes, [&](std::uint64_t code) { return code == first; }))
    return first == kNull ? std::nullopt : std::optional<std::int64_t>(first - 1);

  const std::size_t width = fmt::format_int(std::ranges::max(codes)).size();
  std::string& digits = digits_[field];
  digits.resize(width * codes.size());
  for (char* out = digits.data(); const std::uint64_t code : codes) {
    WriteDigits(code, out, width);
    out += width;
  }
  return StagedTable::Blob{digits};
}

}  // namespace fakefleet
