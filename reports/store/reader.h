#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/results/records.h"
#include "models/results/run_result.h"
#include "reports/store/store.h"

namespace fakefleet {

struct StoredRun {
  std::int64_t id = 0;
  RunInfo info;
  RunResult result;
};

// What the reader of a run of format 1 must know.
inline constexpr std::string_view kFirstFormatNote =
    "In runs of database format 1 a wait ends at the job's first start, and DaemonSets count, so their waits cannot be "
    "compared with those of newer runs.";

// Those of one sweep, in the order of their indexes. A run that two processes both stored comes once.
std::vector<StoredRun> RunsOfSweep(std::vector<StoredRun> runs, const std::string& sweep_id);

// Reads runs back, on any thread. It never changes the file, and holds no lock between calls, each of which sees the
// runs committed so far. Every call may throw StoreError.
class StoreReader {
 public:
  // Throws StoreRefused if there is no such file, or it is damaged or holds something else or a newer format.
  explicit StoreReader(std::string path, WaitHooks hooks = {});
  // The Store has made those checks already.
  explicit StoreReader(const Store& store) : path_(store.path()), hooks_(store.hooks()) {}

  // In the order of their ids.
  [[nodiscard]] std::vector<StoredRun> Runs() const;
  // Sends the run's records again, each after those whose ids it mentions. A million pods take a fraction of a second.
  // In a run of format 1, a job's wait ends at its first start, as it does in that run's metrics.
  void Replay(std::int64_t run, Recorder& recorder) const;
  // The same for the records of one type.
  template <typename Wanted>
  void ForEach(std::int64_t run, std::function<void(const Wanted&)> visit) const {
    struct Visitor final : NullRecorder {
      using NullRecorder::Record;
      void Record(const Wanted& record) override { take(record); }
      std::function<void(const Wanted&)> take;
    } visitor;
    visitor.take = std::move(visit);
    Replay(run, visitor);
  }

 private:
  std::string path_;
  WaitHooks hooks_;
};

}  // namespace fakefleet
