#include "sim/explain.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/extenders/client.h"
#include "cli/input.h"
#include "cli/json.h"
#include "cli/progress.h"
#include "reports/text/explanation.h"
#include "reports/text/summary.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

struct Answer {
  PodExplanation explanation;  // Has no pod if none was named and none is Pending.
  std::string preface;
};

std::string WithNamespace(const std::string& name) {
  return name.find('/') == std::string::npos ? "default/" + name : name;
}

LoadedScenario LoadToExplain(const Arguments& arguments, const Console& console) {
  LoadOptions options = LoadOptionsForExtenders(arguments);
  options.skip_digest = true;  // Nothing is stored.
  return LoadToSimulate(arguments, console, std::move(options));
}

Answer Investigate(const Scenario& scenario, const Arguments& arguments, const Console& console) {
  const WhichAttempt which = arguments.Value("attempt") == "first" ? WhichAttempt::kFirst : WhichAttempt::kLast;
  ProgressWatcher watcher(console);
  const RunOptions options = WithExtenderClient(watcher.Options(/*verify=*/false), arguments);
  if (const auto pod = arguments.Value("pod")) {
    return {.explanation = ExplainPod(scenario, WithNamespace(*pod), which, options)};
  }

  auto [explanation, reasons] = ExplainSomePod(scenario, which, options);
  Answer answer{.explanation = std::move(explanation)};
  if (answer.explanation.pod.empty()) {
    answer.preface = fmt::format("No pod is Pending {}. To see why a pod went where it did, add --pod NS/NAME.\n",
                                 answer.explanation.is_as_dumped ? "in the dump" : "at the end of the run");
  }
  std::uint64_t pending = 0;
  for (const PendingReason& reason : reasons) pending += reason.pods;
  if (pending > 1) {
    answer.preface = fmt::format("{} are Pending{}, {} for the reason below. --pod NS/NAME picks another.\n\n",
                                 Counted(pending, "pod"),
                                 std::ranges::any_of(reasons, &PendingReason::is_refusal) ? " or refused" : "",
                                 pending == reasons.front().pods ? "all" : WithCommas(reasons.front().pods));
  }
  return answer;
}

JobExplanation InvestigateJob(const Scenario& scenario, const std::string& job, const Arguments& arguments,
                              const Console& console) {
  ProgressWatcher watcher(console);
  return ExplainJob(scenario, WithNamespace(job), WithExtenderClient(watcher.Options(/*verify=*/false), arguments));
}

ExitStatus ExplainWholeJob(const std::string& job, const Arguments& arguments, const Console& console) {
  for (const char* flag : {"pod", "attempt", "all-nodes"}) {
    if (arguments.Has(flag)) throw UsageError(fmt::format("--{} is about one pod; leave out either it or --job", flag));
  }
  const LoadedScenario loaded = LoadToExplain(arguments, console);
  JobExplanation explanation = InvestigateJob(loaded.scenario, job, arguments, console);
  explanation.warnings = AddWarnings(loaded, explanation.warnings, console);
  console.Print(arguments.Has("json") ? JobExplanationJson(explanation)
                                      : FormatGuesses(loaded.warnings) + FormatJobExplanation(explanation));
  return ExitStatus::kDone;
}

ExitStatus Explain(const Arguments& arguments, const Console& console) {
  if (const auto job = arguments.Value("job")) return ExplainWholeJob(*job, arguments, console);
  const LoadedScenario loaded = LoadToExplain(arguments, console);
  auto [explanation, preface] = Investigate(loaded.scenario, arguments, console);
  explanation.warnings = AddWarnings(loaded, explanation.warnings, console);
  if (arguments.Has("json")) {
    console.Print(ExplanationJson(explanation));
    return ExitStatus::kDone;
  }
  console.Print(FormatGuesses(loaded.warnings) + preface);
  if (!explanation.pod.empty()) {
    console.Print(
        FormatExplanation(explanation, arguments.Has("all-nodes") ? NodeListing::kEvery : NodeListing::kGrouped));
  }
  return ExitStatus::kDone;
}

}  // namespace

Command ExplainCommand() {
  return {.name = "explain",
          .operands = "INPUT...",
          .summary = "Say why a pod is Pending or fails, or why it went where it did",
          .description =
              "Runs the input and shows what the scheduler made of one pod: its message, the verdict or scores for "
              "each node, and the smallest changes that would start the pod, and whom each would hurt. A dump is "
              "explained as it stands, from the cluster's own word, unless --until is given. Stores nothing.",
          .flags = WithScenarioFlags({
              {.name = "pod",
               .value = "NS/NAME",
               .help = "The pod; NAME alone means default/NAME. Without this flag, a pod that is Pending for the "
                       "commonest reason, or else one that fails on its node."},
              {.name = "job",
               .value = "NS/NAME",
               .help = "A whole job instead: its pods, who holds what it needs, and what would start all of it."},
              {.name = "attempt",
               .value = "first|last",
               .help = "Which of the scheduler's attempts to show (default: last).",
               .choices = {"first", "last"}},
              {.name = "all-nodes", .help = "Give every node a line, rather than grouping them."},
              {.name = "json", .help = "Print the explanation as JSON."},
              ContactExtendersFlag(),
          }),
          .examples = {{.purpose = "Ask why pods are Pending on a live cluster",
                        .line = "kubectl get nodes,pods -A -o json | fakefleet explain -"},
                       {.purpose = "Ask about one pod", .line = "fakefleet explain scenario.yaml --pod team-a/train-7"},
                       {.purpose = "Ask what would start a whole job",
                        .line = "fakefleet explain scenario.yaml --job team-a/train"}},
          .run = Explain};
}

}  // namespace fakefleet
