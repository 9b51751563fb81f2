#include <algorithm>
#include <sstream>

#include "models/core/check.h"
#include "scenarios/document/input_file.h"
#include "scenarios/tables/step_times.h"
#include "scenarios/tables/table.h"
#include "tests/fuzz/targets/targets.h"

namespace fakefleet::fuzz {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// The header comes first. Absent after any mistake in the table's form.
std::optional<Rows> ReadRows(std::string_view text) {
  constexpr auto kKnownColumns = std::to_array<std::string_view>({"name", "size"});
  std::istringstream stream{std::string(text)};
  Diagnostics diagnostics;
  Rows rows;
  InputLog().Read(stream, "input", diagnostics, [&](ByteSource& source) {
    TableReader table(source, "input", diagnostics, kKnownColumns);
    rows = {table.header()};
    for (int line = table.line(); table.Next(); line = table.line()) {
      Check(table.line() > line, "lines count up");
      Check(table.cells().size() == table.header().size(), "a row has a cell for each column");
      rows.emplace_back(table.cells().begin(), table.cells().end());
    }
  });
  return diagnostics.error_count() == 0 ? std::optional(std::move(rows)) : std::nullopt;
}

bool IsPlainAscii(char c) { return (c >= ' ' && c <= '~') || c == '\t' || c == '\n'; }

// In UTF-16, with CRLF.
std::string AsPowerShellSavesIt(std::string_view ascii) {
  std::string text = "\xff\xfe";
  for (const char c : ascii) {
    if (c == '\n') text += {'\r', '\0'};
    text += {c, '\0'};
  }
  return text;
}

void ReadStepTimes(std::string_view input) {
  std::istringstream stream{std::string(input)};
  try {
    for (const StepSample& sample : ReadStepTable("-", stream, StepTableUse::kFit).samples) {
      const auto [ranks, nodes, most] = sample.spread;
      Check(nodes > 0 && nodes + most - 1 <= ranks && std::uint64_t{nodes} * most >= ranks, "the ranks fit the nodes");
    }
  } catch (const BadInput& refusal) {
    Check(!refusal.errors().empty(), "a refusal has a reason");
  }
}

}  // namespace

bool Tables(std::string_view input) {
  ReadStepTimes(input);
  const std::optional<Rows> rows = ReadRows(input);
  if (rows && std::ranges::all_of(input, IsPlainAscii)) {
    Check(ReadRows(AsPowerShellSavesIt(input)) == rows, "encoding and line ends change no cell");
  }
  return rows.has_value();
}

}  // namespace fakefleet::fuzz
