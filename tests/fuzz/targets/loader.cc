#include <algorithm>
#include <sstream>

#include "models/core/check.h"
#include "models/scenario/trace.h"
#include "scenarios/load.h"
#include "sim/simulate.h"
#include "tests/fuzz/targets/lines.h"
#include "tests/fuzz/targets/sandbox.h"
#include "tests/fuzz/targets/short_run.h"
#include "tests/fuzz/targets/targets.h"

namespace fakefleet::fuzz {
namespace {

void CheckPrintable(std::string_view message) {
  Check(std::ranges::none_of(message, [](unsigned char c) { return c < ' '; }), "a message cannot steer a terminal");
}

void CheckRows(const Workload& workload) {
  const std::vector<TraceRow>& rows = workload.trace->rows;
  Check(std::ranges::is_sorted(rows, {}, &TraceRow::submit), "rows are in the order of submission");
  for (const TraceRow& row : rows) {
    Check(row.submit >= Duration{} && row.duration >= Duration{}, "no time is negative");
    Check(row.variant < workload.mix.size(), "each row is of a known kind");
  }
  const std::vector<std::string>& names = workload.trace->names;
  Check(names.empty() || names.size() == rows.size(), "all rows have names, or none");
}

// Any exception but the two that tell the user of a mistake is a finding.
bool LoadAndRun(const LoadOptions& options) {
  try {
    LoadedScenario loaded = Load(options);
    std::ranges::for_each(loaded.warnings, CheckPrintable);
    for (const Workload& workload : loaded.scenario.workloads) {
      if (workload.trace) CheckRows(workload);
    }
    RunBriefly(std::move(loaded.scenario));
    return true;
  } catch (const BadInput& refusal) {
    Check(!refusal.errors().empty(), "a refusal has a reason");
    for (const InputError& error : refusal.errors()) {
      Check(!error.problem.empty() && !error.fix.empty(), "an error says what is wrong and what to do");
      CheckPrintable(Describe(error));
    }
    return false;
  } catch (const ScenarioError&) {
    return false;
  }
}

}  // namespace

bool Traces(std::string_view input) {
  if (MayLeaveSandbox(input, {})) return false;
  Sandbox sandbox;
  sandbox.Write("input.csv", input);
  return LoadAndRun({.inputs = {"nodes.yaml", "input.csv"}});
}

bool Scenarios(std::string_view input) {
  constexpr std::string_view kSetting = "#set ";
  constexpr std::string_view kOverlay = "\n#overlay\n";
  // The parity of the size gives the fuzzer both ways of reading a pod.
  LoadOptions options{.inputs = {"-"}, .keep_manifests = input.size() % 2 == 0};
  for (const std::string_view line : Lines(input)) {
    if (line.starts_with(kSetting)) options.settings.emplace_back(line.substr(kSetting.size()));
  }
  const std::string_view text = input.substr(0, input.find(kOverlay));
  const std::string_view overlay = input.substr(text.size());
  if (MayLeaveSandbox(text, options.settings)) return false;

  Sandbox sandbox;
  if (!overlay.empty()) {
    if (MayLeaveSandbox(overlay, {})) return false;
    sandbox.Write(options.overlays.emplace_back("overlay.yaml"), overlay);
  }
  std::istringstream stream{std::string(text)};
  options.standard_input = &stream;
  return LoadAndRun(options);
}

}  // namespace fakefleet::fuzz
