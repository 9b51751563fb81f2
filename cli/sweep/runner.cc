#include "cli/sweep/runner.h"

#include <fmt/format.h>

#include <new>
#include <utility>

#include "cli/database.h"
#include "cli/extenders/client.h"

namespace fakefleet {

void SweepRunner::AddWarning(const std::string& warning) {
  warnings_.push_back(warning);
  status_->Warn(warnings_);
}

Conclusion SweepRunner::Attempt(const PlannedRun& run, const RunInfo& asked) try {
  return Make(run, asked);
} catch (const Interrupted&) {
  throw;
} catch (const StoreError&) {
  throw;
} catch (const std::bad_alloc&) {
  return Failure(run, "out of memory; try fewer --jobs, or fewer nodes or pods", /*is_refused=*/false);
} catch (const ScenarioError& error) {
  return Failure(run, error.what(), /*is_refused=*/true);
} catch (const std::exception& error) {
  return Failure(run, error.what(), /*is_refused=*/false);
}

Conclusion SweepRunner::Make(const PlannedRun& run, const RunInfo& asked) {
  const std::shared_ptr<const LoadedScenario> loaded = run.source->Take();
  Scenario scenario = loaded->scenario;
  scenario.seed = run.seed;
  const RunOptions options{.verify = arguments_->Has("verify"),
                           .on_progress = [](const Progress&) { ThrowIfInterrupted(); }};
  const auto writer = std::make_shared<RunWriter>(*store_);
  StoredRun done = RunToStore(scenario, loaded->digest, WithExtenderClient(options, *arguments_), *writer);
  done.info.parameters = asked.parameters;
  done.info.command_line = asked.command_line;
  done.info.sweep = asked.sweep;
  std::vector<std::string>& warnings = done.result.warnings;
  warnings.insert(warnings.begin(), loaded->warnings.begin(), loaded->warnings.end());
  warnings.insert(warnings.begin(), warnings_.begin(), warnings_.end());
  return [this, writer, done = std::move(done)] {
    // After one commit has given up on a locked file, each of those behind it would wait as long again.
    if (std::exchange(has_store_failed_, true)) return;
    writer->Commit(done.info, done.result);
    has_store_failed_ = false;
    ++made_;
    status_->Warn(done.result.warnings, done.info.sweep->point);
  };
}

Conclusion SweepRunner::Failure(const PlannedRun& run, std::string_view cause, bool is_refused) {
  const std::string name = CaseName(run.source->definition().arm, run.source->definition().point);
  return [this, is_refused,
          line = fmt::format("fakefleet: the run with {}{}seed {} failed: {}", name, name.empty() ? "" : ", ", run.seed,
                             cause)] {
    ++failed_;
    if (is_refused) ++refused_;
    status_->Say(line);
  };
}

}  // namespace fakefleet
