#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "cli/scale/flags.h"
#include "cli/sweep/arms.h"
#include "cli/sweep/sweep.h"
#include "reports/analysis/comparison.h"
#include "reports/page/page.h"
#include "reports/text/summary.h"
#include "sim/policies.h"

namespace fakefleet {
namespace {

std::vector<std::string> Policies(const Arguments& arguments) {
  std::vector<std::string> policies;
  for (const std::string& list : arguments.Values("policy")) {
    std::ranges::move(SplitValues("policy", list), std::back_inserter(policies));
  }
  return policies;
}

// One for each value of --vary, named by it.
std::vector<SweepCase> VariedInputs(const Arguments& arguments) {
  const std::vector<std::string> lists = arguments.Values("vary");
  if (lists.size() > 1 || arguments.Has("variant")) {
    throw UsageError("compare takes one --vary and then no --variant; to change several fields, put them in variants");
  }
  const Varied varied = ParseVaried(lists.front());
  if (varied.path == "policy") throw UsageError("compare takes its policies as --policy A,B");
  std::vector<SweepCase> inputs;
  inputs.reserve(varied.values.size());
  for (const std::string& value : varied.values) {
    inputs.push_back({.arm = value, .point = {{varied.path, value}}, .settings = {varied.path + "=" + value}});
  }
  return inputs;
}

// Every policy on each form of the input.
std::vector<SweepCase> Arms(const Arguments& arguments) {
  std::vector<SweepCase> arms =
      UnderPolicies(arguments.Has("vary") ? VariedInputs(arguments) : Variants(arguments), Policies(arguments));
  if (arms.size() < 2) {
    throw UsageError(
        "nothing to compare; give --policy A,B, --vary PATH=A,B or --variant NAME=FILE ('fakefleet policies' lists "
        "the policies)");
  }
  return arms;
}

// Refuses arms whose runs could not be paired, or could not differ.
class ArmChecker {
 public:
  explicit ArmChecker(const Arguments& arguments) : settings_(Settings(arguments)) {}

  void operator()(const SweepCase& arm, const LoadedScenario& loaded) {
    if (arm.number == 0) seed_ = loaded.scenario.seed;
    if (loaded.scenario.seed != seed_) {
      throw UsageError(
          fmt::format("the variant '{}' sets the seed, but arms are compared on the same seeds; remove it, and use "
                      "--seed or --seeds",
                      arm.arm));
    }
    const auto [same, is_new] = names_.try_emplace({loaded.edits, PolicyIdentity(loaded.scenario.policy)}, arm.arm);
    if (is_new) return;
    throw UsageError(fmt::format("'{}' and '{}' are the same, so nothing would be compared; {}", same->second, arm.arm,
                                 Remedy(arm)));
  }

 private:
  [[nodiscard]] std::string Remedy(const SweepCase& arm) const {
    if (arm.overlays.empty()) return "they are two ways to write one thing, so leave one out";
    std::vector<std::string> later = settings_;
    later.insert(later.end(), arm.settings.begin(), arm.settings.end());
    if (later.empty()) return fmt::format("make {} change something else", arm.overlays.front());
    return fmt::format("--set and the other flags win over a variant, so check {} against {}", arm.overlays.front(),
                       fmt::join(later, ", "));
  }

  std::vector<std::string> settings_;
  std::uint64_t seed_ = 0;
  std::map<std::pair<std::string, std::string>, std::string> names_;
};

// More seeds would only repeat a failure.
bool NeedsMoreSeeds(const Comparison& comparison) {
  const auto may_starve = [](const Arm& arm) { return arm.starving && !arm.starving->is_clear; };
  return comparison.is_complete() &&
         (!OpenDifferences(comparison).empty() || std::ranges::any_of(comparison.arms, may_starve) ||
          std::ranges::any_of(comparison.gate, &GateCheck::is_open));
}

// A shard has too few runs to judge, and its status of 0 must not be taken for a pass.
void LeaveGateToMerge(const Arguments& arguments, const Console& console) {
  if (!arguments.Has("shard")) {
    throw UsageError(
        "this process would be one shard of several, and a shard cannot judge --fail-if-worse; give --shard none, or "
        "give --shard and take the exit status of 'fakefleet merge'");
  }
  console.Complain("A shard does not judge --fail-if-worse. 'fakefleet merge' does, and exits with 1 if it fails.");
}

void CheckGateFilters(const Comparison& comparison) {
  for (const GateCheck& check : comparison.gate) {
    if (check.verdict != GateVerdict::kNoSuchJobs) continue;
    throw UsageError(
        fmt::format("--fail-if-worse '{}': its filter matches no job of the baseline; check it against the workloads",
                    comparison.question.tolerances[check.tolerance].text));
  }
}

ExitStatus RunComparison(const Arguments& arguments, const Console& console) {
  const std::vector<SweepCase> arms = Arms(arguments);
  const std::optional<std::uint64_t> given = GivenSeeds(arguments);
  const auto rounds = given ? std::vector{*given} : std::vector<std::uint64_t>{5, 10, 20, 40};
  ComparisonQuestion question{.by = arguments.Value("by").value_or(""),
                              .tolerances = ParseEach(arguments, "fail-if-worse", ParseTolerance)};
  if (!given) question.rounds = rounds;
  for (const SweepCase& arm : arms) question.arms.push_back(arm.arm);
  Arguments common = arguments;
  common.flags.erase("policy");  // Here it is a list, and each arm sets its own.
  const SweepInput input(common, console);
  Sweep sweep(common, console, input,
              {.kind = "compare",
               .question = QuestionJson(question),
               .cases = arms.size(),
               .default_seeds = rounds.back(),
               .inspect = ArmChecker(common)});
  if (sweep.is_sharded() && !question.tolerances.empty()) LeaveGateToMerge(arguments, console);
  std::vector<StoredRun> runs;
  Comparison comparison{.question = question};
  for (const std::uint64_t seeds : rounds) {
    sweep.Run(arms, seeds);
    if (sweep.is_sharded()) return sweep.Finish();  // No shard can tell whether the others need more.
    runs = sweep.Runs();
    if (!runs.empty()) comparison = Compare(sweep.store(), runs);
    if (!NeedsMoreSeeds(comparison)) break;
  }
  CheckGateFilters(comparison);
  console.Print(arguments.Has("json") ? ComparisonJson(comparison, sweep.warnings())
                                      : FormatGuesses(sweep.warnings()) + page::ToText(ComparisonSummary(comparison)));
  return sweep.Finish(comparison.passes_gate() ? ExitStatus::kDone : ExitStatus::kMissed);
}

}  // namespace

Command CompareCommand() {
  return {
      .name = "compare",
      .operands = "INPUT...",
      .summary = "Run the same work under several policies or variants, and say which does best",
      .description =
          "Runs each policy or variant on the same jobs and faults, and says who loses. The first is the baseline. "
          "Differences from it are paired by seed and have 95% intervals, which tell them from noise. Without --seeds "
          "it runs 5 seeds, and doubles them up to 40 until the main differences are clear.",
      .flags = WithSweepFlags({
          {.name = "policy", .value = "A,B", .help = "The policies to compare, the baseline first.", .repeats = true},
          {.name = "vary",
           .value = "PATH=A,B",
           .help = "A field under the Scenario's spec, and the values to compare, the baseline first.",
           .repeats = true},
          {.name = "variant",
           .value = "NAME=FILE",
           .help = "Also run the input with FILE laid over it. May be repeated.",
           .repeats = true},
          {.name = "by",
           .value = "GROUP",
           .help = "Show who wins and who loses, by gpus, queue, namespace, workload or resource.",
           .choices = {"gpus", "queue", "namespace", "workload", "resource"}},
          {.name = "fail-if-worse",
           .value = "METRIC[:MARGIN]",
           .help = "Exit with status 1 if an arm is worse than the baseline beyond noise and the margin: "
                   "jct_mean_s:5%, 'wait_p95_s{gpus>=16}:10m'. May be repeated.",
           .repeats = true},
      }),
      .examples = {{.purpose = "Compare two policies",
                    .line = "fakefleet compare scenario.yaml --policy kube-default,gang+binpack"},
                   {.purpose = "See what a change does to each queue, and write a report",
                    .line =
                        "fakefleet compare scenario.yaml --variant quotas=quotas.yaml --by queue --report out.html"}},
      .run = RunComparison};
}

}  // namespace fakefleet
