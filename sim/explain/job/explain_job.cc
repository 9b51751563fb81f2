#include "sim/explain.h"
#include "sim/explain/job/remedies.h"
#include "sim/explain/unknown_pod.h"

namespace fakefleet {

JobExplanation ExplainJob(const Scenario& scenario, std::string_view job, const RunOptions& options) {
  JobRun run(scenario, options, job);
  if (run.series() == nullptr) throw ScenarioError("--job: " + DescribeUnknownJob(scenario, job));
  JobExplanation explanation = run.story();
  if (const std::optional<JobTrouble> trouble = ExamineJob(run)) {
    explanation.shortfall = trouble->shortfall;
    explanation.suggestions = SuggestJobChanges(run, *trouble, options);
  }
  return explanation;
}

}  // namespace fakefleet
