#include "sim/diagnose.h"

#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "cli/progress.h"
#include "cli/report_file.h"
#include "cli/version.h"
#include "reports/analysis/diagnosis.h"

namespace fakefleet {
namespace {

ClusterDiagnosis DiagnoseWithProgress(const Scenario& scenario, std::optional<SimTime> at, const Console& console) {
  ProgressWatcher watcher(console);
  return Diagnose(scenario, at, watcher.Options(/*verify=*/false));
}

ExitStatus RunDiagnose(const Arguments& arguments, const Console& console) {
  const std::optional<SimTime> at = ChosenInstant(arguments);
  const std::optional<std::string> report = arguments.Value("report");
  if (report && FormatOfReport(*report) == ReportFormat::kCsv) {
    throw UsageError("a diagnosis is no table of runs; end the report's name in .html or .md, or use --json");
  }
  CheckReportPath(report, arguments);
  const LoadedScenario loaded = LoadToSimulate(arguments, console, {.skip_digest = true});
  RequireUnread(report, loaded.files);
  ClusterDiagnosis diagnosis = DiagnoseWithProgress(loaded.scenario, at, console);
  diagnosis.warnings = AddWarnings(loaded, diagnosis.warnings, console);

  Arguments portable = arguments;
  portable.words.front() = "fakefleet";
  if (report) {
    page::Page page = DiagnosisPage(diagnosis, DiagnosisMedium::kFile, SameInputFor("explain", portable));
    page.sections.push_back(
        {"To reproduce this",
         {page::CommandLine{ShellLine(portable.words)}, page::Paragraph{fmt::format("{}{}.", kMadeBy, Version())}}});
    WritePage(page, *report);
  }
  console.Print(arguments.Has("json") ? DiagnosisJson(diagnosis)
                                      : page::ToText(DiagnosisPage(diagnosis, DiagnosisMedium::kTerminal,
                                                                   SameInputFor("explain", arguments))));
  return ExitStatus::kDone;
}

}  // namespace

Command DiagnoseCommand() {
  return {
      .name = "diagnose",
      .operands = "DUMP...",
      .summary = "Say why GPUs are idle while pods wait",
      .description =
          "Takes a dump as it stands, or other input at time 0. Groups the Pending pods by cause and gives each "
          "group's fix, accounts for every GPU, shows the use of queues and quotas, and says where the model and "
          "the cluster disagree. Stores nothing.",
      .flags = WithScenarioFlags({
          {.name = "json", .help = "Print the whole diagnosis as JSON."},
          {.name = "report", .value = "FILE", .help = "Also write a report: .html or .md."},
          {.name = "at", .value = "TIME", .help = "Simulate up to this time, and diagnose how things stand then."},
      }),
      .examples = {{.purpose = "Ask why GPUs are idle on a live cluster",
                    .line = "kubectl get nodes,pods,pv,pvc -A -o json | fakefleet diagnose -"},
                   {.purpose = "Write a page to pass on", .line = "fakefleet diagnose dump.json --report idle.html"}},
      .run = RunDiagnose};
}

}  // namespace fakefleet
