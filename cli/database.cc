#include "cli/database.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "cli/version.h"
#include "reports/analysis/record_expectations.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;

constexpr const char* kClaim = "claim";

void RemoveIfAbandoned(const fs::path& folder) try {
  if (const auto claim = ClaimedFile::IfAbandoned(folder / kClaim)) fs::remove_all(folder);
} catch (const std::system_error&) {
  return;  // What cannot be cleared is in nobody's way.
}

}  // namespace

std::optional<std::string> ChosenDatabase(const Arguments& arguments) {
  if (!arguments.Has("no-db")) return arguments.Value("db").value_or("fakefleet.db");
  if (arguments.Has("db")) throw UsageError("--db and --no-db contradict each other; leave one out");
  return std::nullopt;
}

WaitHooks ConsoleWaitHooks(const Console& console) {
  return {.announce = [&console](std::string_view notice) { console.Complain(notice); },
          .check_stop = ThrowIfInterrupted};
}

ScratchDatabase::ScratchDatabase() {
  const fs::path parent = fs::temp_directory_path();
  const std::string prefix = fmt::format("fakefleet-scratch-{}-", getuid());
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, unreadable))
    if (entry.path().filename().string().starts_with(prefix)) RemoveIfAbandoned(entry.path());
  // Another process may take the folder for abandoned in the moment before it is claimed.
  while (!claim_) {
    folder_ = parent / (prefix + "XXXXXX");
    if (mkdtemp(folder_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot make a temporary database; set TMPDIR");
    claim_ = ClaimedFile::Create(fs::path(folder_) / kClaim, 0600);
  }
}

ScratchDatabase::~ScratchDatabase() {
  std::error_code ignored;
  fs::remove(path(), ignored);  // First, since a folder that has lost its claim is never cleared.
  fs::remove_all(folder_, ignored);
}

StoredRun RunToStore(const Scenario& scenario, const std::string& digest, const RunOptions& options,
                     Recorder& recorder) {
  const auto start = std::chrono::steady_clock::now();
  std::optional<RecordExpectations> expectations;
  if (RecordExpectations::AreIn(scenario)) expectations.emplace(scenario, recorder);
  StoredRun run{.result = Simulate(scenario, options, expectations ? *expectations : recorder)};
  if (expectations) expectations->Judge(run.result);
  run.info = {.scenario = scenario.name,
              .policy = run.result.policy,
              .seed = scenario.seed,
              .input_digest = digest,
              .version = std::string(Version()),
              .wall_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
              .warmup = scenario.warmup};
  return run;
}

}  // namespace fakefleet
