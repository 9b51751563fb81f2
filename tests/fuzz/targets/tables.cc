#include <sstream>

#include "models/core/check.h"
#include "scenarios/tables/step_times.h"
#include "scenarios/tables/table.h"
#include "tests/fuzz/targets/targets.h"

namespace fakefleet::fuzz {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// The header comes first. Absent after any mistake in the table's form.
std::optional<Rows> ReadRows(std::string_view text) {
  std::istringstream stream{std::string(text)};
  Digest digest = Digest::Unwanted();
  ByteSource source(stream, digest);
  Diagnostics diagnostics;
  TableReader table(source, "input", diagnostics);
  Rows rows{table.header()};
  for (int line = table.line(); table.Next(); line = table.line()) {
    Check(table.line() > line, "lines count up");
    Check(table.cells().size() == table.header().size(), "a row has a cell for each column");
    rows.emplace_back(table.cells().begin(), table.cells().end());
  }
  return diagnostics.error_count() == 0 ? std::optional(std::move(rows)) : std::nullopt;
}

// As RFC 4180 has it.
std::string Csv(const Rows& rows) {
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (const std::string& cell : row) {
      text += &cell == row.data() ? "\"" : ",\"";
      for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
      text += '"';
    }
    text += "\r\n";
  }
  return text;
}

// A line break in a cell is read as LF, and one in the header hides the separator.
bool HasLineBreak(const std::vector<std::string>& row) {
  return std::ranges::any_of(row, [](const std::string& cell) { return cell.find_first_of("\r\n") != cell.npos; });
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
  if (rows && std::ranges::none_of(*rows, HasLineBreak)) {
    Check(ReadRows(Csv(*rows)) == rows, "a table reads back from CSV");
  }
  return rows.has_value();
}

}  // namespace fakefleet::fuzz
