#include "reports/store/pod_blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <span>
#include <string_view>

#include "models/core/check.h"

namespace fakefleet {
namespace {

// In the order of Codes, and of the columns of `_pod_blocks`.
constexpr auto kFieldNames =
    std::to_array<std::string_view>({"series", "copy", "replica", "node", "phase", "whole_job", "message", "devices",
                                     "submitted", "bound", "finished", "wait"});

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

// Nearly every wait ends when the pod is bound. Such a one is stored as 0, so that a block agrees on it, and any other
// as its length plus one.
std::uint64_t WaitCode(const PodRecord& pod) {
  if (!pod.wait) return kNull;
  return Code(pod.bound != kNever && *pod.wait == pod.bound - pod.submitted ? 0 : Code(SimTime{*pod.wait}));
}

std::array<std::uint64_t, kFieldNames.size()> Codes(const PodRecord& pod) {
  return {Code(pod.series),    Code(pod.copy),         Code(pod.replica),  Code(pod.node),
          Code(pod.phase),     Code(pod.is_whole_job), Code(pod.message),  Code(pod.devices),
          Code(pod.submitted), Code(pod.bound),        Code(pod.finished), WaitCode(pod)};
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

using FieldCodes = std::array<std::uint64_t, kPodsPerBlock>;

void Unpack(const RunRows& block, int column, std::span<std::uint64_t> codes) {
  const sqlite::Statement& row = block.cells();
  if (row.IsNull(column) || row.IsInteger(column)) {
    std::ranges::fill(codes, row.IsNull(column) ? kNull : Code(block.Number<std::uint64_t>(column)));
    return;
  }

  const std::string_view digits = row.Text(column);
  const std::size_t width = digits.size() / codes.size();
  block.Require(width > 0 && width <= std::numeric_limits<std::uint64_t>::digits10 &&
                digits.size() % codes.size() == 0);
  bool all_digits = true;
  for (const char* in = digits.data(); std::uint64_t& code : codes) {
    std::uint64_t number = 0;
    for (const char* end = in + width; in != end; ++in) {
      const auto digit = static_cast<unsigned char>(*in - '0');
      all_digits &= digit < 10;
      number = number * 10 + digit;
    }
    code = number;
  }
  block.Require(all_digits);
}

// The codes that each field may have, in the order of Codes.
struct CodeRange {
  std::uint64_t least, most;
};
constexpr std::uint64_t kLastIdCode = std::numeric_limits<std::uint32_t>::max(),
                        kLastTimeCode = kLongestTime.count() + 1;
constexpr std::array<CodeRange, kFieldNames.size()> kCodeRanges{{{1, kLastIdCode},
                                                                 {1, kLastIdCode + 1},
                                                                 {1, kLastIdCode + 1},
                                                                 {kNull, kLastIdCode},
                                                                 {1, Index(PodPhase::kFailed) + 1},
                                                                 {1, 2},
                                                                 {kNull, kLastIdCode},
                                                                 {kNull, kLastIdCode},
                                                                 {1, kLastTimeCode},
                                                                 {kNull, kLastTimeCode},
                                                                 {kNull, kLastTimeCode},
                                                                 {kNull, kLastTimeCode + 1}}};

// kNull wraps round to kNo.
template <typename T>
T Decode(std::uint64_t code) {
  return static_cast<T>(code - 1);
}

SimTime DecodeTime(std::uint64_t code) {
  return code == kNull ? kNever : SimTime{Duration{Decode<std::int64_t>(code)}};
}

}  // namespace

std::span<PodRecord> ReadPodBlock(const RunRows& block, std::array<PodRecord, kPodsPerBlock>& room) {
  const auto count = block.Number<std::size_t>(1);
  block.Require(count > 0 && count <= kPodsPerBlock);
  std::array<FieldCodes, kFieldNames.size()> fields{};
  for (std::size_t field = 0; field < fields.size(); ++field) {
    const std::span codes(fields[field].data(), count);
    Unpack(block, static_cast<int>(field) + 2, codes);
    const auto [least, most] = std::ranges::minmax(codes);
    block.Require(least >= kCodeRanges[field].least && most <= kCodeRanges[field].most);
  }
  const auto& [series, copy, replica, node, phase, whole_job, message, devices, submitted, bound, finished, wait] =
      fields;
  for (std::size_t slot = 0; slot < count; ++slot) {
    room[slot] = {.series = Decode<PodSeriesId>(series[slot]),
                  .copy = Decode<std::uint32_t>(copy[slot]),
                  .replica = Decode<std::uint32_t>(replica[slot]),
                  .node = Decode<NodeId>(node[slot]),
                  .phase = Decode<PodPhase>(phase[slot]),
                  .is_whole_job = Decode<bool>(whole_job[slot]),
                  .message = Decode<MessageId>(message[slot]),
                  .devices = Decode<DeviceSetId>(devices[slot]),
                  .submitted = DecodeTime(submitted[slot]),
                  .bound = DecodeTime(bound[slot]),
                  .finished = DecodeTime(finished[slot])};
    PodRecord& pod = room[slot];
    if (wait[slot] == Code(0)) {
      block.Require(pod.bound != kNever);
      pod.wait = pod.bound - pod.submitted;
    } else if (wait[slot] != kNull) {
      pod.wait = DecodeTime(wait[slot] - 1).since_start;
    }
  }
  return {room.data(), count};
}

std::string PodsView() {
  const auto value = [](std::string_view name) {
    return fmt::format(
        "CASE typeof({0}) WHEN 'blob' THEN "
        "nullif(CAST(substr({0}, slot * length({0}) / count + 1, length({0}) / count) AS INTEGER), 0) - 1 "
        "ELSE {0} END",
        name);
  };
  std::string fields;
  for (const std::string_view name : kFieldNames) {
    const std::string field = name == "wait" ? fmt::format("coalesce(nullif({0}, 0) - 1, {0} + {1} - {2})", value(name),
                                                           value("bound"), value("submitted"))
                                             : value(name);
    fields += fmt::format(",\n  {} AS {}", field, name);
  }
  return fmt::format(
      "CREATE VIEW _pods AS SELECT id{}\nFROM _pod_blocks NOT INDEXED CROSS JOIN _slots ON slot < count;", fields);
}

std::string SlotsTable() {
  std::string slots = "(0)";
  for (std::size_t slot = 1; slot < kPodsPerBlock; ++slot) slots += fmt::format(",({})", slot);
  return fmt::format("CREATE TABLE _slots(slot INTEGER PRIMARY KEY); INSERT INTO _slots VALUES {};", slots);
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
