#include "scenarios/tables/step_times.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "scenarios/tables/table.h"

namespace fakefleet {
namespace {

constexpr std::int64_t kMostRanks = 10'000'000;

struct StepColumns {
  TableColumn nodes, gpus, batch;
  std::optional<TableColumn> most, seconds;
};

std::optional<StepColumns> FindColumns(const TableReader& table, StepTableUse use) {
  const auto nodes = table.Require({"nodes"});
  const auto gpus = table.Require({"gpus"});
  const auto batch = table.Require({"batch_per_gpu"});
  const auto seconds = use == StepTableUse::kFit ? table.Require({"step_time_s"}) : std::nullopt;
  if (!nodes || !gpus || !batch || (use == StepTableUse::kFit && !seconds)) return std::nullopt;
  return StepColumns{*nodes, *gpus, *batch, table.Find({"max_gpus_on_a_node"}), seconds};
}

std::optional<RankSpread> ReadSpread(const TableReader& table, const StepColumns& columns) {
  const auto nodes = table.Integer(columns.nodes, 1, kMostRanks);
  const auto gpus = table.Integer(columns.gpus, nodes.value_or(1), kMostRanks);
  if (!nodes || !gpus) return std::nullopt;
  const std::int64_t even = (*gpus + *nodes - 1) / *nodes;
  const bool is_stated = columns.most && !table[*columns.most].empty();
  const std::optional<std::int64_t> most = is_stated ? table.Integer(*columns.most, even, *gpus - *nodes + 1) : even;
  if (!most) return std::nullopt;
  return RankSpread{static_cast<std::uint32_t>(*gpus), static_cast<std::uint32_t>(*nodes),
                    static_cast<std::uint32_t>(*most)};
}

StepTable ReadRows(TableReader& table, StepTableUse use) {
  StepTable steps{.header = table.header()};
  const std::optional<StepColumns> columns = FindColumns(table, use);
  while (columns && table.Next()) {
    const auto spread = ReadSpread(table, *columns);
    const auto batch = table.Number(columns->batch, 1e-6, 1e12);
    const std::optional<double> seconds = columns->seconds ? table.Number(*columns->seconds, 1e-6, 1e6) : 0.0;
    if (!spread || !batch || !seconds) continue;
    steps.rows.push_back({table.line(), {table.cells().begin(), table.cells().end()}});
    steps.samples.push_back({*spread, *batch, *seconds});
  }
  return steps;
}

void CheckThatItCanBeFitted(const StepTable& steps, const Location& file, Diagnostics& diagnostics) {
  const auto is_alone = [](const StepSample& sample) { return sample.spread.ranks == 1; };
  if (std::ranges::none_of(steps.samples, is_alone)) {
    diagnostics.Error(file, "no row has one GPU", "add one for each batch size: it gives the compute time");
  }
  if (std::ranges::all_of(steps.samples, is_alone)) {
    diagnostics.Error(file, "no row has several GPUs", "add some: they give the cost of communication");
  }
}

}  // namespace

StepTable ReadStepTable(const std::string& path, std::istream& standard_input, StepTableUse use) {
  std::ifstream file;
  if (path != "-") {
    file.open(path, std::ios::binary);
    if (!file) {
      throw BadInput({{.file = path, .problem = std::generic_category().message(errno), .fix = "check the path"}});
    }
  }
  Digest digest;
  ByteSource source(path == "-" ? standard_input : file, digest);
  Diagnostics diagnostics;
  TableReader table(source, path, diagnostics);
  StepTable steps = ReadRows(table, use);
  if (use == StepTableUse::kFit && diagnostics.error_count() == 0) {
    CheckThatItCanBeFitted(steps, {.file = path}, diagnostics);
  }
  if (diagnostics.error_count() > 0) throw BadInput(diagnostics.Errors());
  return steps;
}

}  // namespace fakefleet
