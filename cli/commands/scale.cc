#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "cli/commands/commands.h"
#include "cli/scale/follow_ups.h"
#include "cli/scale/grid.h"
#include "cli/sweep/sweep.h"
#include "reports/analysis/scaling.h"
#include "reports/page/page.h"
#include "reports/text/summary.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

// Refuses what could not grow, and notes what the report will need.
ScalingQuestion Prepare(const SweepInput& input, std::span<const SweepCase> cases, ScalingQuestion question) {
  std::set<std::string> fixed;
  std::map<std::pair<std::string, double>, std::string> sizes;  // The cases, by curve and nodes.
  for (const SweepCase& one : cases) {
    const std::shared_ptr<const LoadedScenario> loaded = input.Load(one);
    const Scenario& scenario = loaded->scenario;
    const std::string name = CaseName(one.arm, one.point);
    question.rules[name] = {.has_quotas = scenario.queues || scenario.kueue || scenario.volcano};
    const auto [same, is_new] =
        sizes.try_emplace({CaseName(one.arm, one.point, question.axis), NodesOf(scenario)}, name);
    if (question.counts_nodes() && !is_new) {
      throw UsageError(fmt::format("{} and {} both have {}; choose factors that are further apart", same->second, name,
                                   Counted(static_cast<std::size_t>(NodesOf(scenario)), "node")));
    }
    if (!question.grows) continue;
    if (std::ranges::none_of(scenario.workloads, &Workload::copies)) {
      throw UsageError(
          "--grow finds nothing to grow; put the jobs under the Scenario's workloads, or use --factor, which "
          "multiplies "
          "manifests too");
    }
    for (const Workload& workload : scenario.workloads) {
      if (!workload.copies && !workload.job->is_per_node()) fixed.insert(workload.name);
    }
  }
  if (fixed.empty()) return question;
  question.warnings.push_back(
      fmt::format("--grow leaves {} unchanged, such as {}: only traces and the Scenario's workloads grow. --factor "
                  "multiplies manifests too.",
                  Counted(fixed.size(), "workload"), *fixed.begin()));
  return question;
}

ExitStatus Scale(const Arguments& arguments, const Console& console) {
  const ScaleGrid grid(arguments);
  std::vector<SweepCase> cases = grid.Cases();
  const SweepInput input(arguments, console);
  const ScalingQuestion question = Prepare(input, cases, grid.question());
  console.Warn(question.warnings);

  Sweep sweep(arguments, console, input, {.kind = "scale", .question = QuestionJson(question), .cases = cases.size()});
  sweep.Run(cases);
  if (sweep.is_sharded()) {
    if (question.refines) {
      console.Warn(std::array{std::string(
          "no shard sees the knee, so none refines it; after merging, repeat the command on the merged --db, with "
          "--shard none")});
    }
    return sweep.Finish();
  }
  std::vector<StoredRun> runs;
  Diagnoses diagnoses;
  Scaling scaling;
  while (true) {
    runs = sweep.Runs();
    scaling = AnalyseScaling(sweep.store(), runs, &diagnoses);
    if (!sweep.is_whole() || !scaling.scaled_workload.empty()) break;
    cases = question.refines ? SizesToRefine(scaling, grid, input) : std::vector<SweepCase>{};
    if (cases.empty()) cases = RelaxedReruns(scaling, grid);
    if (cases.empty()) break;
    sweep.Extend(cases);
  }
  console.Print(arguments.Has("json") ? ScalingJson(scaling, sweep.warnings())
                                      : FormatGuesses(sweep.warnings()) + page::ToText(ScalingPage(scaling)));
  return sweep.Finish();
}

}  // namespace

Command ScaleCommand() {
  return {
      .name = "scale",
      .operands = "INPUT...",
      .summary = "Sweep over sizes, find the knee and name the limit there",
      .description =
          "Runs the input at every combination of the factors and the varied values. It reports waits, binds per "
          "second, "
          "the use of each kind of GPU and the control plane's load against the nodes, or the first varied number. "
          "Where "
          "a setting of the control plane binds, it runs again with that raised, to show what would bind next.",
      .flags = WithSweepFlags({
          {.name = "factor", .value = "F1,F2", .help = "Multiply every pool, workload and quota by each of these."},
          {.name = "vary",
           .value = "PATH=V1,V2",
           .help = "A field under the Scenario's spec, and its values. Repeat it for a grid.",
           .repeats = true},
          {.name = "grow",
           .help = "Grow the workloads in proportion to the first varied number. As written, they go with its first "
                   "value."},
          {.name = "policy", .value = "A,B", .help = "The scheduling policies, a curve for each."},
          {.name = "variant",
           .value = "NAME=FILE",
           .help = "A further curve, of the input with FILE laid over it. May be repeated.",
           .repeats = true},
          {.name = "refine", .help = "Run further sizes between the knee and the next one, until they are within 5%."},
      }),
      .examples = {{.purpose = "Grow a whole fleet, and write a report to send on",
                    .line = "fakefleet scale scenario.yaml --factor 1,5,25 --refine --report scale.html"},
                   {.purpose = "See where a growing cluster stops keeping up",
                    .line = "fakefleet scale scenario.yaml --vary pools.train.count=16,64,256 --grow"},
                   {.purpose = "Compare two policies as the load rises",
                    .line = "fakefleet scale scenario.yaml --vary workloads.train.arrival.load=0.5,0.7,0.9 "
                            "--policy gang,kube-default --seeds 5"}},
      .run = Scale};
}

}  // namespace fakefleet
