#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "sim/policy/quota/kueue/cohort_need.h"

namespace fakefleet::kueue {

// Runs admission cycles. In a cycle each queue puts one job forward, by the books as they stand at its start, and those
// jobs take their turns in order. Once the first few have emptied the pools, the turns of the rest come to nothing. So
// jobs are shelved by their Prospect, and a queue is asked only when its job is next on a shelf that the pools can
// still pay for. Only where preemption might decide is it asked at the start, since that depends on more than the
// pools.
class Contenders {
 public:
  using Visitor = std::function<void(std::size_t queue, Line& line, GangId gang)>;

  // All must outlive it. With `verify`, it checks each cycle against asking every queue.
  Contenders(QuotaBooks& books, WaitingJobs& waiting, const Admissions& admissions, bool verify);

  // The queue's jobs or usage have changed.
  void Touch(std::size_t queue);
  // The same, and it may now have a job to put forward.
  void Stir(std::size_t queue);
  // The same, and so may every queue of its cohort: it has given quota back.
  void StirCohort(std::size_t queue);
  [[nodiscard]] bool IsStirred() const { return !stirred_.empty(); }

  // One cycle of the stirred cohorts. It visits the jobs in order, and may leave out those that cannot be admitted.
  void Cycle(std::uint64_t round, const Visitor& visit);
  // A visitor must call this before it changes a queue other than the one that it visits.
  void BeforeChanging(std::size_t queue) { Ask(queue, /*at_start=*/false); }

 private:
  static constexpr std::uint64_t kNotRefused = std::numeric_limits<std::uint64_t>::max();

  struct Label {
    Prospect prospect;
    bool is_first = true;
    Prospect
        ahead;  // Of an earlier job of the queue, unless it is the first. While that fits, this is not put forward.
    auto operator<=>(const Label&) const = default;
  };
  using Seniority = std::pair<std::int64_t, std::uint32_t>;  // The end of a CycleRank.
  using Shelf = std::map<Seniority, std::size_t>;            // To the queue.
  using Shelves = std::map<Label, Shelf>;
  struct Filing {
    Shelves::iterator shelf;
    Shelf::iterator entry;
  };
  struct Cohort {
    std::vector<std::pair<std::int64_t*, std::int64_t>> pools;  // With their levels at the start of the cycle.
    Shelves shelves;
    std::vector<std::size_t> touched;
    std::uint64_t refunds = 0, refunds_at_start = 0;
    bool is_stirred = false;
  };
  struct Queue {
    std::vector<Filing> filings;
    std::uint64_t asked_in = 0;
    std::uint64_t refused_at = kNotRefused;  // Its cohort's refunds when it had no job. It is not asked until the next.
    bool is_touched = false;
  };
  struct Head {
    CycleRank rank;
    std::size_t queue = 0;
    Line* line = nullptr;
    GangId gang{};
  };
  struct Cursor {
    CycleRank rank;
    Shelves::const_iterator shelf;
    Shelf::const_iterator entry;
  };

  Cohort& CohortOf(std::size_t queue) { return cohorts_[books_[queue].cohort]; }
  void Refile(std::size_t queue);
  void Open(std::size_t id);
  std::optional<Head> HeadOf(std::size_t queue, bool may_preempt);
  void Ask(std::size_t queue, bool at_start);
  void Push(Cursor cursor, Shelf::const_iterator entry);
  void TakeFromShelf();
  void ResumeUnpaid();
  void VerifyUpTo(const Head* head);

  QuotaBooks& books_;
  WaitingJobs& waiting_;
  const Admissions& admissions_;
  bool verify_;
  std::vector<Cohort> cohorts_;
  std::vector<Queue> queues_;
  std::vector<std::size_t> stirred_, cycling_;  // Cohorts.
  Label label_;
  std::vector<Filing> filings_;

  // The cycle that is running.
  std::uint64_t cycle_ = 0, round_ = 0;
  std::optional<CycleRank> reached_;      // The last turn.
  std::vector<Head> heads_, expected_;    // Heaps.
  std::vector<Cursor> cursors_, unpaid_;  // A heap; and those that wait for a refund.
  bool was_refunded_ = false;
};

}  // namespace fakefleet::kueue
