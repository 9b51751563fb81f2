#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/policy/kueue/waiting_jobs.h"

namespace fakefleet::kueue {

// Runs the admission cycles of cohorts that share one pool and never preempt, without asking every queue.
// There, the job that a queue puts forward depends only on the queue itself and on the level of the pool. So each job
// is filed under the levels at which it is put forward, and a cycle visits only those that the pool can pay for.
class Contenders {
 public:
  using Visitor = std::function<void(std::size_t queue, Line& line, GangId gang)>;

  // Both must outlive it.
  Contenders(QuotaBooks& books, const WaitingJobs& waiting);

  [[nodiscard]] bool Covers(std::size_t queue) const { return queues_[queue].cohort != nullptr; }
  // The queue's jobs or usage have changed. Does nothing unless it is covered.
  void Touch(std::size_t queue);
  // The same, and something in its cohort may now be admissible. Requires a covered queue.
  void Stir(std::size_t queue);
  [[nodiscard]] bool IsStirred() const { return !stirred_.empty(); }
  // One cycle of each stirred cohort: visits in order each queue's job, if it still fits when its turn comes.
  void Cycle(const Visitor& visit);

 private:
  using Levels = std::pair<std::int64_t, std::int64_t>;  // From the first, up to but not including the second.
  struct Contender {
    std::size_t queue = 0;
    Line* line = nullptr;
    GangId gang{};
    bool operator==(const Contender&) const = default;
  };
  using Shelf = std::map<CycleRank, Contender>;
  struct Filing {
    Levels levels;
    CycleRank rank;
    Contender contender;
    bool operator==(const Filing&) const = default;
  };
  struct Cohort {
    const std::int64_t* pool = nullptr;
    std::map<Levels, Shelf> shelves;
    std::vector<std::size_t> touched;
    bool is_stirred = false;
  };
  struct Queue {
    Cohort* cohort = nullptr;
    std::vector<Filing> filings;
    bool is_touched = false;
  };
  struct Cursor {
    std::int64_t need = 0;
    Shelf::const_iterator next, end;
  };

  void ListFilings(std::size_t queue, std::vector<Filing>& filings) const;
  void Refile(std::size_t queue);
  void Walk(const Cohort& cohort, const Visitor& visit);

  QuotaBooks& books_;
  const WaitingJobs& waiting_;
  std::map<std::size_t, Cohort> cohorts_;
  std::vector<Queue> queues_;
  std::vector<Cohort*> stirred_, cycling_;
  std::vector<Filing> fresh_;
  std::vector<Cursor> cursors_;
};

}  // namespace fakefleet::kueue
