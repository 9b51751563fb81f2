#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/results/records.h"
#include "models/results/run_result.h"
#include "reports/files/waiting.h"
#include "reports/store/errors.h"
#include "reports/store/schema.h"

namespace fakefleet {

// A file of runs. docs/database.md describes its views.
class Store {
 public:
  // Throws StoreRefused if `path` is damaged, or holds something else or a newer format. The first run's commit creates
  // the file, or upgrades one of an older format.
  explicit Store(std::string path, WaitHooks hooks = {});

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const WaitHooks& hooks() const { return hooks_; }

 private:
  std::string path_;
  WaitHooks hooks_;
};

// Each varied path, with its value as written.
using GridPoint = std::vector<std::pair<std::string, std::string>>;

// "gang, pools.train.count=8", without the path `left_out`.
std::string CaseName(const std::string& arm, const GridPoint& point, std::string_view left_out = {});

// A run's place in a sweep. It is stored with the run, so that a sweep can be resumed, merged and reported from the
// database alone.
struct SweepPlace {
  std::string id;    // The same for the same inputs, flags and version, whatever the shard, threads or output.
  std::string kind;  // compare, scale or capacity
  // A run is the same run if it has the same id and index. A search, which cannot know its total, has 0.
  std::uint64_t index = 0, total = 0;
  std::string arm;  // What is compared: a policy, a variant's name, or both.
  GridPoint point;
  std::string question;      // JSON that the command keeps for its report: --by, targets.
  std::uint64_t shards = 1;  // How many shared the sweep. A run belongs to shard `index % shards`.
};

// Where a run came from: its row of the view `runs`.
struct RunInfo {
  std::string scenario, policy;
  std::uint64_t seed = 0;         // At most the largest std::int64_t.
  std::string parameters = "{}";  // JSON of what was set or varied.
  std::string input_digest, version;
  double wall_s = 0;
  std::string command_line;  // For reports, which say how to repeat the run.
  Duration warmup{};
  std::optional<SweepPlace> sweep;
  // That of the release that made the run, whatever file it is in by now. It says how the run's metrics are defined.
  std::int64_t format = kFormatVersion;
};

// Stores one run, whole or not at all. Until Commit the records wait outside the database, in bounded memory and a
// nameless file. So any number of writers, on any threads or in other processes, can share a Store while they
// simulate, and a writer that is destroyed or killed early leaves nothing behind. Every call may throw StoreError.
class RunWriter final : public Recorder {
 public:
  // Fails now, rather than after the run, if the file cannot be written.
  explicit RunWriter(const Store& store);
  ~RunWriter() override;

  void Record(const NodeSeriesRecord& nodes) override;
  void Record(const JobSeriesRecord& jobs) override;
  void Record(const JobNameRecord& name) override;
  void Record(const PodSeriesRecord& pods) override;
  void Record(const DeviceSetRecord& devices) override;
  void Record(const MessageRecord& message) override;
  void Record(const PodRecord& pod) override;
  void Record(const JobRecord& job) override;
  void Record(const EventRecord& event) override;
  void Record(const SampleRecord& sample) override;

  // Writes the run in one transaction and returns its `run_id`, which counts up from 1. Call it last, and once.
  std::int64_t Commit(const RunInfo& info, const RunResult& result);

 private:
  struct Tables;

  std::unique_ptr<Tables> tables_;
};

}  // namespace fakefleet
