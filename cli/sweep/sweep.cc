#include "cli/sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <utility>

#include "cli/extenders/client.h"
#include "cli/input.h"
#include "cli/interrupt.h"
#include "cli/json.h"
#include "cli/report_file.h"
#include "cli/version.h"
#include "models/results/guesses.h"
#include "reports/text/json_text.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"
#include "scenarios/document/byte_source.h"
#include "sim/simulate.h"

namespace fakefleet {
namespace {

// So many cases stay in memory from their check to their runs. The rest are loaded a second time.
constexpr std::size_t kKeptCases = 16;
constexpr std::uint64_t kLargestStored = std::numeric_limits<std::int64_t>::max();

}  // namespace

Sweep::Sweep(const Arguments& arguments, const Console& console, const SweepInput& input, SweepPlan plan)
    : arguments_(&arguments),
      console_(&console),
      input_(&input),
      plan_(std::move(plan)),
      options_(ReadSweepOptions(arguments, plan_)),
      status_(console),
      store_(ChoosePath(),
             {.announce = [this](std::string_view notice) { status_.Say(notice); }, .check_stop = ThrowIfInterrupted}),
      runner_(arguments, store_, status_) {
  const RunWriter trial(store_);
}

// The file asked for, this shard's or, under --no-db, a temporary one.
std::string Sweep::ChoosePath() {
  if (!options_.database) return scratch_.emplace().path();
  return options_.shard ? ShardPath(*options_.database, std::to_string(options_.shard->index)) : *options_.database;
}

void Sweep::Guess(const InputError& guess) {
  if (!AllowsGuesses(*arguments_)) throw BadInput({Refusal(guess)});
  // Without its file, so that the stored rows are the same wherever the input lies.
  runner_.AddWarning(GuessWarning(Describe({.field = guess.field, .problem = guess.problem, .fix = guess.fix})));
}

void Sweep::Run(std::span<const SweepCase> cases, std::optional<std::uint64_t> seeds) {
  const InterruptGuard guard;
  earlier_seeds_ = plan_.cases == 0 ? 0 : seeds_;
  seeds_ = seeds.value_or(options_.seeds);
  std::deque<CheckedCase> checked = Check(cases);
  if (id_.empty()) Identify(checked);
  const std::vector<PlannedRun> runs = RunsToMake(checked);
  try {
    InParallel("runs done", runs.size(), [&](std::size_t i) { return runner_.Attempt(runs[i], InfoOf(runs[i])); });
  } catch (...) {
    if (options_.database) status_.Say(WhereStored() + (CanResume() ? " The same command resumes the sweep." : ""));
    throw;
  }
  if (plan_.cases > 0 && runner_.failed() > 0 && runner_.made() + reused_ == 0) {
    if (runner_.failed() == runner_.refused()) throw ScenarioError("none of the runs can be made");
    throw std::runtime_error("every run failed");
  }
}

void Sweep::Extend(std::span<SweepCase> cases) {
  for (SweepCase& one : cases) one.number = plan_.cases++;
  seeds_ = 0;  // These have none yet.
  Run(cases);
}

ExitStatus Sweep::Finish(ExitStatus status) {
  ThrowIfInterrupted();
  if (options_.database) Tell(WhereStored());
  if (options_.shard) {
    FinishShard(*options_.shard, options_.database.value_or(""));
  } else if (options_.report && runner_.made() + reused_ > 0) {
    WriteReport(store(), Runs(), *options_.report);
    Tell(fmt::format("The report is in {}.", *options_.report));
  }
  if (runner_.failed() == 0) return status;
  status_.Say(fmt::format("fakefleet: {} failed{}", Counted(runner_.failed(), "run"),
                          CanResume() ? "; the same command tries only what is missing" : ""));
  return ExitStatus::kFailure;
}

std::vector<StoredRun> Sweep::Runs() const {
  std::vector<StoredRun> runs = StoredRuns();
  std::erase_if(runs, [this](const StoredRun& run) { return !met_.contains(run.info.sweep->index); });
  return runs;
}

std::vector<StoredRun> Sweep::StoredRuns() const {
  return std::filesystem::exists(store_.path()) ? RunsOfSweep(store().Runs(), id_) : std::vector<StoredRun>{};
}

bool Sweep::CanResume() const { return !arguments_->Has(ContactExtendersFlag().name); }

void Sweep::InParallel(std::string_view steps, std::size_t count, const std::function<Conclusion(std::size_t)>& task) {
  status_.Begin(steps, count);
  const auto counted_task = [&](std::size_t i) {
    ThrowIfInterrupted();
    Conclusion conclusion = task(i);
    status_.Advance();
    return conclusion;
  };
  RunInOrder(count, options_.threads, counted_task, [this] { status_.Draw(); });
  status_.Erase();
}

std::deque<CheckedCase> Sweep::Check(std::span<const SweepCase> cases) {
  const bool varies_input =
      std::ranges::any_of(cases, [](const SweepCase& one) { return !one.point.empty() || !one.overlays.empty(); });
  std::deque<CheckedCase> checked;
  InParallel("cases checked", cases.size(), [&](std::size_t i) -> Conclusion {
    return [&, i, loaded = input_->Load(cases[i])] {
      if (loaded->scenario.seed > kLargestStored - (options_.seeds - 1)) {
        throw UsageError(fmt::format("the seeds would count past {}; start from a lower --seed", kLargestStored));
      }
      const auto [digest, is_new] = digests_.try_emplace(cases[i].number, loaded->digest);
      if (digest->second != loaded->digest) throw std::runtime_error("the input has changed since the sweep began");
      RequireUnread(options_.report, loaded->files);
      RequireUnread(store_.path(), loaded->files);
      status_.Warn(loaded->warnings);
      if (is_new && plan_.inspect) plan_.inspect(cases[i], *loaded);
      if (is_new && varies_input) {
        const std::string name = cases[i].point.empty() ? cases[i].arm : CaseName("", cases[i].point);
        if (const auto guess = speeds_.Add(name, loaded->scenario)) Guess(*guess);
      }
      checked.emplace_back(*input_, cases[i], loaded, i < std::max(kKeptCases, options_.threads));
    };
  });
  return checked;
}

// A search is known by its question and its first step, from which the others follow.
void Sweep::Identify(const std::deque<CheckedCase>& checked) {
  Digest digest;
  digest.Add(std::to_string(kFormatVersion));  // Runs of another format define their metrics otherwise.
  digest.Add(fmt::format("{} {} {} {} {}", Version(), plan_.kind, plan_.cases, options_.seeds,
                         arguments_->Has(ContactExtendersFlag().name)));
  digest.Add(plan_.question);
  for (const std::string& range : arguments_->Values("vary")) digest.Add(range);
  for (const CheckedCase& one : checked) {
    digest.Add(fmt::format("{} {} {}", one.definition().number, one.digest(), one.definition().arm));
    for (const std::string& setting : input_->SettingsOf(one.definition())) digest.Add(setting);
  }
  // What an extender answers is input too, and may have changed. So each such sweep takes an id that is still free.
  for (id_ = digest.Hexadecimal(); !CanResume() && !StoredRuns().empty(); id_ = digest.Hexadecimal())
    digest.Add("again");
  for (StoredRun& run : StoredRuns()) {
    if (run.info.sweep) earlier_warnings_.emplace(run.info.sweep->index, std::move(run.result.warnings));
  }
}

// A search keeps room for all the seeds of each case. Any other sweep numbers its runs round by round, without gaps.
std::uint64_t Sweep::IndexOf(const SweepCase& definition, std::uint64_t repeat) const {
  if (plan_.cases == 0) return (definition.number * options_.seeds) + repeat;
  return (plan_.cases * earlier_seeds_) + (definition.number * (seeds_ - earlier_seeds_)) + (repeat - earlier_seeds_);
}

std::vector<PlannedRun> Sweep::RunsToMake(std::deque<CheckedCase>& checked) {
  std::vector<PlannedRun> runs;
  for (CheckedCase& one : checked) {
    if (one.definition().number >= kLargestStored / options_.seeds) {
      throw UsageError("the range is too wide for this many seeds; narrow it");
    }
    for (std::uint64_t repeat = earlier_seeds_; repeat < seeds_; ++repeat) {
      const std::uint64_t index = IndexOf(one.definition(), repeat);
      if (!options_.shard.value_or(Shard{}).Owns(index) || !met_.insert(index).second) continue;
      if (const auto earlier = earlier_warnings_.find(index); earlier != earlier_warnings_.end()) {
        status_.Warn(earlier->second, one.definition().point);
        ++reused_;
      } else {
        one.Reserve();
        runs.push_back({.source = &one, .index = index, .seed = one.first_seed() + repeat});
      }
    }
  }
  return runs;
}

RunInfo Sweep::InfoOf(const PlannedRun& run) const {
  const SweepCase& definition = run.source->definition();
  std::vector<std::string> parameters = input_->SettingsOf(definition);
  if (options_.seeds > 1) parameters.push_back(fmt::format("seed={}", run.seed));
  if (!definition.overlays.empty())
    parameters.push_back(fmt::format("variant={}", fmt::join(definition.overlays, ",")));
  return {.parameters = SettingsJson(parameters),
          .command_line = options_.command_line,
          .sweep = SweepPlace{.id = id_,
                              .kind = plan_.kind,
                              .index = run.index,
                              .total = plan_.cases * seeds_,
                              .arm = definition.arm,
                              .point = definition.point,
                              .question = plan_.question,
                              .shards = options_.shard.value_or(Shard{}).count}};
}

std::string Sweep::WhereStored() const {
  const std::string& path = store_.path();
  if (runner_.made() == 0 && reused_ > 0) return fmt::format("Reused {} from {}.", Counted(reused_, "run"), path);
  if (runner_.made() == 0) return "No runs were stored.";
  return fmt::format("Stored {} in {}{}.", Counted(runner_.made(), "run"), path,
                     reused_ == 0 ? "" : fmt::format(", which already held {}", WithCommas(reused_)));
}

void Sweep::FinishShard(const Shard& shard, const std::string& database) {
  const std::string whole = ShellQuote(database);
  const std::string pattern = ShardPath(database, "[0-9]*");
  Tell(fmt::format("This was shard {}/{}. When all have ended: fakefleet merge {} -o {}", shard.index, shard.count,
                   whole == database ? pattern : "FILE...", whole));
  if (options_.report) {
    Tell(fmt::format("A shard writes no report. After merging: fakefleet report {} -o {}", whole,
                     ShellQuote(*options_.report)));
  }
  if (!arguments_->Has("json")) return;
  const nlohmann::json outcome{{"shard", shard.index},          {"shards", shard.count}, {"database", store_.path()},
                               {"stored", runner_.made()},      {"reused", reused_},     {"failed", runner_.failed()},
                               {"warnings", status_.warnings()}};
  console_->Print(JsonText(outcome) + '\n');
}

void Sweep::Tell(const std::string& line) {
  arguments_->Has("json") ? status_.Say(line) : console_->Print(Harmless(line) + '\n');
}

}  // namespace fakefleet
