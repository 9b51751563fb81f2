#include "sim/policy/quota/kueue/cycles.h"

#include <algorithm>

#include "models/core/check.h"

namespace fakefleet::kueue {
namespace {

constexpr auto kLater = [](const auto& a, const auto& b) { return b.rank < a.rank; };

template <typename T>
void PushHeap(std::vector<T>& heap, const T& item) {
  heap.push_back(item);
  std::ranges::push_heap(heap, kLater);
}

template <typename T>
T PopHeap(std::vector<T>& heap) {
  std::ranges::pop_heap(heap, kLater);
  const T first = heap.back();
  heap.pop_back();
  return first;
}

}  // namespace

Contenders::Contenders(QuotaBooks& books, WaitingJobs& waiting, const Admissions& admissions, bool verify)
    : books_(books),
      waiting_(waiting),
      admissions_(admissions),
      verify_(verify),
      cohorts_(books.cohorts()),
      queues_(books.size()) {
  for (std::size_t cohort = 0; cohort < cohorts_.size(); ++cohort) {
    for (std::int64_t* const pool : books.PoolsOf(cohort)) cohorts_[cohort].pools.emplace_back(pool, 0);
  }
}

void Contenders::Touch(std::size_t queue) {
  if (!std::exchange(queues_[queue].is_touched, true)) CohortOf(queue).touched.push_back(queue);
}

void Contenders::Stir(std::size_t queue) {
  Touch(queue);
  queues_[queue].refused_at = kNotRefused;
  if (!std::exchange(CohortOf(queue).is_stirred, true)) stirred_.push_back(books_[queue].cohort);
}

void Contenders::StirCohort(std::size_t queue) {
  Stir(queue);
  ++CohortOf(queue).refunds;
  was_refunded_ = true;
}

void Contenders::Refile(std::size_t queue) {
  Shelves& shelves = CohortOf(queue).shelves;
  std::vector<Filing>& stale = queues_[queue].filings;
  const ClusterQueue& spec = *books_[queue].spec;
  filings_.clear();
  label_.is_first = true;
  label_.ahead.Clear();
  const std::span<Line* const> lines = waiting_.LinesOf(queue);
  for (const Line* const line : spec.strict_fifo && !lines.empty() ? lines.first(1) : lines) {
    const Standing standing{.queue = queue, .priority = line->priority, .arrival = line->gangs.begin()->first};
    if (!label_.prospect.Assign(*line, standing, spec, admissions_, round_)) continue;
    if (!label_.is_first && label_.ahead.Covers(label_.prospect)) continue;
    const Seniority seniority{-std::int64_t{standing.priority}, standing.arrival};
    const auto same = std::ranges::find_if(
        stale, [&](const Filing& each) { return each.entry->first == seniority && each.shelf->first == label_; });
    if (same == stale.end()) {
      const auto shelf = shelves.try_emplace(label_).first;
      filings_.push_back({shelf, shelf->second.emplace(seniority, queue).first});
    } else {
      filings_.push_back(*same);
      stale.erase(same);
    }
    label_.is_first = false;
    std::swap(label_.ahead, label_.prospect);
  }
  for (const auto& [shelf, entry] : stale) {
    shelf->second.erase(entry);
    if (shelf->second.empty()) shelves.erase(shelf);
  }
  stale.swap(filings_);
}

void Contenders::Open(std::size_t id) {
  Cohort& cohort = cohorts_[id];
  const std::span<const std::size_t> members = books_.MembersOf(id);
  cohort.is_stirred = false;
  cohort.refunds_at_start = cohort.refunds;
  if (verify_) {
    for (const std::size_t queue : members) {
      if (queues_[queue].refused_at == cohort.refunds) continue;
      if (const auto head = HeadOf(queue, /*may_preempt=*/true)) PushHeap(expected_, *head);
    }
  }
  // A queue that is alone has no others to be picked from.
  if (members.size() == 1) {
    Ask(members.front(), /*at_start=*/true);
    return;
  }
  for (auto& [pool, at_start] : cohort.pools) at_start = *pool;
  for (const std::size_t queue : cohort.touched) {
    queues_[queue].is_touched = false;
    Refile(queue);
  }
  cohort.touched.clear();
  for (auto shelf = cohort.shelves.cbegin(); shelf != cohort.shelves.cend(); ++shelf) {
    const Label& label = shelf->first;
    const Prospect::Outlook outlook = label.prospect.Look();
    if (!outlook.is_possible || (!label.is_first && label.ahead.Look().fits)) continue;
    if (outlook.may_preempt) {
      for (const auto& [seniority, queue] : shelf->second) Ask(queue, /*at_start=*/true);
    } else {
      Push({.rank = {outlook.would_borrow, 0, 0}, .shelf = shelf}, shelf->second.begin());
    }
  }
}

std::optional<Contenders::Head> Contenders::HeadOf(std::size_t queue, bool may_preempt) {
  const std::optional<Nomination> job = waiting_.Nominate(queue, round_, may_preempt);
  if (!job) return std::nullopt;
  return Head{.rank = RankInCycle(job->borrows, job->standing.priority, job->standing.arrival),
              .queue = queue,
              .line = job->line,
              .gang = job->gang};
}

// A queue that was not asked at the start could not preempt then, so to turn the pools back is to turn back all that
// its answer depends on.
void Contenders::Ask(std::size_t queue, bool at_start) {
  Queue& state = queues_[queue];
  Cohort& cohort = CohortOf(queue);
  if (std::exchange(state.asked_in, cycle_) == cycle_ || state.refused_at == cohort.refunds_at_start) return;
  const auto swap_levels = [&] {
    if (at_start) return;
    for (auto& [pool, other_level] : cohort.pools) std::swap(*pool, other_level);
  };
  swap_levels();
  const std::optional<Head> head = HeadOf(queue, /*may_preempt=*/at_start);
  swap_levels();
  if (!head) {
    state.refused_at = cohort.refunds_at_start;
  } else if (head->rank > reached_) {
    PushHeap(heads_, *head);
  }
}

void Contenders::Push(Cursor cursor, Shelf::const_iterator entry) {
  if (entry == cursor.shelf->second.end()) return;
  cursor.entry = entry;
  cursor.rank = {std::get<bool>(cursor.rank), entry->first.first, entry->first.second};
  PushHeap(cursors_, cursor);
}

void Contenders::TakeFromShelf() {
  const Cursor cursor = PopHeap(cursors_);
  if (!cursor.shelf->first.prospect.Look().is_possible) {
    unpaid_.push_back(cursor);
    return;
  }
  Ask(cursor.entry->second, /*at_start=*/false);
  Push(cursor, std::next(cursor.entry));
}

// A preemption may have freed more than it took. That is too late for those whose turns have passed.
void Contenders::ResumeUnpaid() {
  const auto [borrows, urgency, arrival] = reached_.value_or(CycleRank{});
  for (const Cursor& cursor : unpaid_) {
    if (borrows && !std::get<bool>(cursor.rank)) continue;
    Push(cursor, cursor.rank > reached_ ? cursor.entry : cursor.shelf->second.upper_bound({urgency, arrival}));
  }
  unpaid_.clear();
}

// Null stands for the end of the cycle.
void Contenders::VerifyUpTo(const Head* head) {
  while (!expected_.empty() && (head == nullptr || expected_.front().rank < head->rank)) {
    const Head skipped = PopHeap(expected_);
    const std::optional<Nomination> still = waiting_.Assess(skipped.queue, *skipped.line, round_);
    Check(!still || still->gang != skipped.gang, "a job whose turn is left out could not have been admitted");
  }
  if (head == nullptr) return;
  Check(!expected_.empty() && PopHeap(expected_).rank == head->rank, "a job that takes a turn was put forward");
}

void Contenders::Cycle(std::uint64_t round, const Visitor& visit) {
  ++cycle_;
  round_ = round;
  reached_.reset();
  cycling_.swap(stirred_);
  for (const std::size_t cohort : cycling_) Open(cohort);
  cycling_.clear();
  while (!heads_.empty() || !cursors_.empty()) {
    if (heads_.empty() || (!cursors_.empty() && cursors_.front().rank < heads_.front().rank)) {
      TakeFromShelf();
      continue;
    }
    const Head head = PopHeap(heads_);
    if (verify_) VerifyUpTo(&head);
    reached_ = head.rank;
    was_refunded_ = false;
    visit(head.queue, *head.line, head.gang);
    if (was_refunded_) ResumeUnpaid();
  }
  unpaid_.clear();
  if (verify_) VerifyUpTo(nullptr);
}

}  // namespace fakefleet::kueue
