#include "cli/sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <limits>
#include <map>
#include <new>
#include <set>
#include <utility>

#include "cli/extenders/client.h"
#include "cli/input.h"
#include "cli/interrupt.h"
#include "cli/json.h"
#include "cli/report_file.h"
#include "cli/sweep/cases.h"
#include "cli/sweep/database.h"
#include "cli/sweep/in_order.h"
#include "cli/sweep/options.h"
#include "cli/sweep/status.h"
#include "cli/sweep/unknown_speeds.h"
#include "cli/version.h"
#include "models/results/guesses.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"
#include "scenarios/document/byte_source.h"
#include "sim/simulate.h"

namespace fakefleet {
namespace {

// So many cases stay in memory from their check to their runs. The rest are loaded a second time.
constexpr std::size_t kKeptCases = 16;
constexpr std::uint64_t kLargestStored = std::numeric_limits<std::int64_t>::max();

struct PlannedRun {
  CheckedCase* source = nullptr;
  std::uint64_t index = 0, seed = 0;
};

std::string Describe(const PlannedRun& run) {
  const SweepCase& definition = run.source->definition();
  std::string text = definition.arm.empty() ? "" : definition.arm + ", ";
  for (const auto& [path, value] : definition.point) text += fmt::format("{}={}, ", path, value);
  return fmt::format("{}seed {}", text, run.seed);
}

// What sets its input apart.
std::string InputOf(const SweepCase& definition) {
  std::string text;
  for (const auto& [path, value] : definition.point)
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", path, value);
  return text.empty() ? definition.arm : text;
}

// A search tries sizes far from its answer, and what a run warns of there must not read as true of them all.
std::string FirstSeenAt(const SweepCase& definition) {
  return definition.point.empty() ? "" : fmt::format(" (first at {})", InputOf(definition));
}

}  // namespace

class Sweep::State {
 public:
  State(const Arguments& arguments, const Console& console, Plan plan)
      : arguments_(&arguments),
        console_(&console),
        plan_(std::move(plan)),
        options_(ReadSweepOptions(arguments, plan_)),
        input_(arguments, console),
        status_(console),
        database_(options_, {.announce = [this](std::string_view notice) { status_.Say(notice); },
                             .check_stop = ThrowIfInterrupted}) {}

  void Guess(const InputError& guess) {
    if (!AllowsGuesses(*arguments_)) throw BadInput({Refusal(guess)});
    // Without its file, so that the stored rows are the same wherever the input lies.
    guesses_.push_back(
        GuessWarning(fakefleet::Describe({.field = guess.field, .problem = guess.problem, .fix = guess.fix})));
    status_.Warn(guesses_);
  }

  void Run(std::span<const SweepCase> cases, std::optional<std::uint64_t> seeds) {
    const InterruptGuard guard;
    earlier_seeds_ = plan_.cases == 0 ? 0 : seeds_;
    seeds_ = seeds.value_or(options_.seeds);
    std::deque<CheckedCase> checked = Check(cases);
    if (id_.empty()) Identify(checked);
    const std::vector<PlannedRun> runs = RunsToMake(checked);
    try {
      InParallel("runs done", runs.size(), [&](std::size_t i) { return Attempt(runs[i]); });
    } catch (...) {
      if (options_.database) status_.Say(WhereStored() + (CanResume() ? " The same command resumes the sweep." : ""));
      throw;
    }
    if (plan_.cases > 0 && failed_ > 0 && made_ + reused_ == 0) {
      if (failed_ == refused_) throw ScenarioError("none of the runs can be made");
      throw std::runtime_error("every run failed");
    }
  }

  ExitStatus Finish(ExitStatus status) {
    ThrowIfInterrupted();
    if (options_.database) Tell(WhereStored());
    if (options_.shard) {
      FinishShard(*options_.shard, options_.database.value_or(""));
    } else if (options_.report && made_ + reused_ > 0) {
      WriteReport(database_.Reader(), Runs(), *options_.report);
      Tell(fmt::format("The report is in {}.", *options_.report));
    }
    if (failed_ == 0) return status;
    status_.Say(fmt::format("fakefleet: {} failed{}", Counted(failed_, "run"),
                            CanResume() ? "; the same command tries only what is missing" : ""));
    return ExitStatus::kFailure;
  }

  [[nodiscard]] std::vector<StoredRun> Runs() {
    std::vector<StoredRun> runs = database_.RunsOf(id_);
    std::erase_if(runs, [this](const StoredRun& run) { return !met_.contains(run.info.sweep->index); });
    return runs;
  }

  [[nodiscard]] const StoreReader& Reader() { return database_.Reader(); }
  [[nodiscard]] const SweepOptions& options() const { return options_; }
  [[nodiscard]] const SweepStatus& status() const { return status_; }

 private:
  [[nodiscard]] bool CanResume() const { return !arguments_->Has(ContactExtendersFlag().name); }

  void InParallel(std::string_view steps, std::size_t count, const std::function<Conclusion(std::size_t)>& task) {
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

  std::deque<CheckedCase> Check(std::span<const SweepCase> cases) {
    const bool varies_input =
        std::ranges::any_of(cases, [](const SweepCase& one) { return !one.point.empty() || !one.overlays.empty(); });
    std::deque<CheckedCase> checked;
    InParallel("cases checked", cases.size(), [&](std::size_t i) -> Conclusion {
      return [&, i, loaded = input_.Load(cases[i])] {
        if (loaded->scenario.seed > kLargestStored - (options_.seeds - 1)) {
          throw UsageError(fmt::format("the seeds would count past {}; start from a lower --seed", kLargestStored));
        }
        const auto [digest, is_new] = digests_.try_emplace(cases[i].number, loaded->digest);
        if (digest->second != loaded->digest) throw std::runtime_error("the input has changed since the sweep began");
        RequireUnread(options_.report, loaded->files);
        RequireUnread(database_.store().path(), loaded->files);
        status_.Warn(loaded->warnings);
        if (is_new && plan_.inspect) plan_.inspect(cases[i], *loaded);
        if (is_new && varies_input) {
          if (const auto guess = speeds_.Add(InputOf(cases[i]), loaded->scenario)) Guess(*guess);
        }
        checked.emplace_back(input_, cases[i], loaded, i < std::max(kKeptCases, options_.threads));
      };
    });
    return checked;
  }

  // A search is known by its question and its first step, from which the others follow.
  void Identify(const std::deque<CheckedCase>& checked) {
    Digest digest;
    digest.Add(std::to_string(kFormatVersion));  // Runs of another format define their metrics otherwise.
    digest.Add(fmt::format("{} {} {} {} {}", Version(), plan_.kind, plan_.cases, options_.seeds,
                           arguments_->Has(ContactExtendersFlag().name)));
    digest.Add(plan_.question);
    for (const std::string& range : arguments_->Values("vary")) digest.Add(range);
    for (const CheckedCase& one : checked) {
      digest.Add(fmt::format("{} {} {}", one.definition().number, one.digest(), one.definition().arm));
      for (const std::string& setting : input_.SettingsOf(one.definition())) digest.Add(setting);
    }
    // What an extender answers is input too, and may have changed. So each such sweep takes an id that is still free.
    for (id_ = digest.Hexadecimal(); !CanResume() && !database_.RunsOf(id_).empty(); id_ = digest.Hexadecimal())
      digest.Add("again");
    for (StoredRun& run : database_.RunsOf(id_)) {
      if (run.info.sweep) earlier_warnings_.emplace(run.info.sweep->index, std::move(run.result.warnings));
    }
  }

  // A search keeps room for all the seeds of each case. Any other sweep numbers its runs round by round, without gaps.
  [[nodiscard]] std::uint64_t IndexOf(const SweepCase& definition, std::uint64_t repeat) const {
    if (plan_.cases == 0) return (definition.number * options_.seeds) + repeat;
    return (plan_.cases * earlier_seeds_) + (definition.number * (seeds_ - earlier_seeds_)) + (repeat - earlier_seeds_);
  }

  std::vector<PlannedRun> RunsToMake(std::deque<CheckedCase>& checked) {
    std::vector<PlannedRun> runs;
    for (CheckedCase& one : checked) {
      if (one.definition().number >= kLargestStored / options_.seeds) {
        throw UsageError("the range is too wide for this many seeds; narrow it");
      }
      for (std::uint64_t repeat = earlier_seeds_; repeat < seeds_; ++repeat) {
        const std::uint64_t index = IndexOf(one.definition(), repeat);
        if (!options_.shard.value_or(Shard{}).Owns(index) || !met_.insert(index).second) continue;
        if (const auto earlier = earlier_warnings_.find(index); earlier != earlier_warnings_.end()) {
          status_.Warn(earlier->second, FirstSeenAt(one.definition()));
          ++reused_;
        } else {
          one.Reserve();
          runs.push_back({.source = &one, .index = index, .seed = one.first_seed() + repeat});
        }
      }
    }
    return runs;
  }

  // An interruption, or a database that cannot be written, ends the sweep. Anything else ends only this run.
  Conclusion Attempt(const PlannedRun& run) {
    try {
      return UnlessStoreFailed(Make(run));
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
  }

  Conclusion Failure(const PlannedRun& run, std::string_view cause, bool is_refused) {
    return [this, is_refused, line = fmt::format("fakefleet: the run with {} failed: {}", Describe(run), cause)] {
      ++failed_;
      if (is_refused) ++refused_;
      status_.Say(line);
    };
  }

  // After one commit has given up on a locked file, each of those behind it would wait as long again.
  Conclusion UnlessStoreFailed(Conclusion commit) {
    return [this, commit = std::move(commit)] {
      if (std::exchange(has_store_failed_, true)) return;
      commit();
      has_store_failed_ = false;
    };
  }

  Conclusion Make(const PlannedRun& run) {
    const std::shared_ptr<const LoadedScenario> loaded = run.source->Take();
    Scenario scenario = loaded->scenario;
    scenario.seed = run.seed;
    const RunOptions options{.verify = arguments_->Has("verify"),
                             .on_progress = [](const Progress&) { ThrowIfInterrupted(); }};
    const auto writer = std::make_shared<RunWriter>(database_.store());
    const auto start = std::chrono::steady_clock::now();
    RunResult result = Simulate(scenario, WithExtenderClient(options, *arguments_), *writer);
    RunInfo info = InfoOf(run, scenario);
    info.policy = result.policy;
    info.wall_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    result.warnings.insert(result.warnings.begin(), loaded->warnings.begin(), loaded->warnings.end());
    result.warnings.insert(result.warnings.begin(), guesses_.begin(), guesses_.end());
    return [this, writer, info = std::move(info), result = std::move(result),
            where = FirstSeenAt(run.source->definition())] {
      writer->Commit(info, result);
      ++made_;
      status_.Warn(result.warnings, where);
    };
  }

  [[nodiscard]] RunInfo InfoOf(const PlannedRun& run, const Scenario& scenario) const {
    const SweepCase& definition = run.source->definition();
    std::vector<std::string> parameters = input_.SettingsOf(definition);
    if (options_.seeds > 1) parameters.push_back(fmt::format("seed={}", run.seed));
    if (!definition.overlays.empty())
      parameters.push_back(fmt::format("variant={}", fmt::join(definition.overlays, ",")));
    return {.scenario = scenario.name,
            .seed = run.seed,
            .parameters = SettingsJson(parameters),
            .input_digest = run.source->digest(),
            .version = std::string(Version()),
            .command_line = options_.command_line,
            .warmup = scenario.warmup,
            .sweep = SweepPlace{.id = id_,
                                .kind = plan_.kind,
                                .index = run.index,
                                .total = plan_.cases * seeds_,
                                .arm = definition.arm,
                                .point = definition.point,
                                .question = plan_.question,
                                .shards = options_.shard.value_or(Shard{}).count}};
  }

  [[nodiscard]] std::string WhereStored() const {
    const std::string& path = database_.store().path();
    if (made_ == 0 && reused_ > 0) return fmt::format("Reused {} from {}.", Counted(reused_, "run"), path);
    if (made_ == 0) return "No runs were stored.";
    return fmt::format("Stored {} in {}{}.", Counted(made_, "run"), path,
                       reused_ == 0 ? "" : fmt::format(", which already held {}", WithCommas(reused_)));
  }

  void FinishShard(const Shard& shard, const std::string& database) {
    const std::string whole = ShellQuote(database);
    const std::string pattern = ShardPath(database, "[0-9]*");
    Tell(fmt::format("This was shard {}/{}. When all have ended: fakefleet merge {} -o {}", shard.index, shard.count,
                     whole == database ? pattern : "FILE...", whole));
    if (options_.report) {
      Tell(fmt::format("A shard writes no report. After merging: fakefleet report {} -o {}", whole,
                       ShellQuote(*options_.report)));
    }
    if (!arguments_->Has("json")) return;
    console_->Print(ShardJson({.index = shard.index,
                               .count = shard.count,
                               .database = database_.store().path(),
                               .stored = made_,
                               .reused = reused_,
                               .failed = failed_,
                               .warnings = status_.warnings()}));
  }

  void Tell(const std::string& line) {
    arguments_->Has("json") ? status_.Say(line) : console_->Print(Harmless(line) + '\n');
  }

  const Arguments* arguments_;
  const Console* console_;
  Plan plan_;
  SweepOptions options_;
  SweepInput input_;
  SweepStatus status_;
  SweepDatabase database_;
  UnknownSpeeds speeds_;
  std::vector<std::string> guesses_;  // The command's own, as warnings.
  std::string id_;
  std::uint64_t earlier_seeds_ = 0, seeds_ = 0;   // Of each case, before this round and after it.
  std::map<std::uint64_t, std::string> digests_;  // By case, as it was first loaded.
  std::map<std::uint64_t, std::vector<std::string>>
      earlier_warnings_;         // By index, of each run that was already stored.
  std::set<std::uint64_t> met_;  // A search may ask for a case twice.
  std::uint64_t made_ = 0, reused_ = 0, failed_ = 0;
  std::uint64_t refused_ = 0;  // Those that failed for a mistake in the input.
  bool has_store_failed_ = false;
};

Sweep::Sweep(const Arguments& arguments, const Console& console, Plan plan)
    : state_(std::make_unique<State>(arguments, console, std::move(plan))) {}

Sweep::~Sweep() = default;

void Sweep::Guess(const InputError& guess) { state_->Guess(guess); }
void Sweep::Run(std::span<const SweepCase> cases, std::optional<std::uint64_t> seeds) { state_->Run(cases, seeds); }
bool Sweep::is_sharded() const { return state_->options().shard.has_value(); }
const StoreReader& Sweep::store() const { return state_->Reader(); }
std::vector<StoredRun> Sweep::Runs() const { return state_->Runs(); }
const std::vector<std::string>& Sweep::warnings() const { return state_->status().warnings(); }
ExitStatus Sweep::Finish(ExitStatus status) { return state_->Finish(status); }

}  // namespace fakefleet
