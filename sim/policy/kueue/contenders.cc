#include "sim/policy/kueue/contenders.h"

#include <algorithm>
#include <limits>

namespace fakefleet::kueue {
namespace {

constexpr std::int64_t kNothing = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t kTooMuch = std::numeric_limits<std::int64_t>::max();

// Null unless one pool is all that the queue's admissions depend on outside it.
const std::int64_t* SolePoolOf(const QueueBooks& queue) {
  if (Preempts(*queue.spec) || queue.groups.size() != 1 || queue.groups.front().size() != 1) return nullptr;
  const FlavorBooks& books = queue.groups.front().front();
  return books.quotas.size() == 1 && books.flavor->topology.empty() ? books.quotas.front().pool : nullptr;
}

// The lowest level of the pool at which the charge fits.
std::int64_t NeedOf(const Charge& charge) {
  const Quota& quota = *charge.quota;
  if (charge.amount > quota.ceiling - quota.usage) return kTooMuch;
  return charge.amount - std::max<std::int64_t>(0, quota.kept - quota.usage);
}

}  // namespace

Contenders::Contenders(QuotaBooks& books, const WaitingJobs& waiting)
    : books_(books), waiting_(waiting), queues_(books.size()) {
  for (std::size_t queue = 0; queue < books.size(); ++queue) {
    const std::span<const std::size_t> members = books.CohortOf(queue);
    if (members.size() == 1 || members.front() != queue) continue;
    const std::int64_t* const pool = SolePoolOf(books[queue]);
    const auto shares_it = [&](std::size_t member) { return SolePoolOf(books[member]) == pool; };
    if (pool == nullptr || !std::ranges::all_of(members, shares_it)) continue;
    Cohort& cohort = cohorts_[books[queue].cohort];
    cohort.pool = pool;
    for (const std::size_t member : members) queues_[member].cohort = &cohort;
  }
}

void Contenders::Touch(std::size_t queue) {
  Queue& state = queues_[queue];
  if (state.cohort != nullptr && !std::exchange(state.is_touched, true)) state.cohort->touched.push_back(queue);
}

void Contenders::Stir(std::size_t queue) {
  Touch(queue);
  Cohort* const cohort = queues_[queue].cohort;
  if (!std::exchange(cohort->is_stirred, true)) stirred_.push_back(cohort);
}

// A line's job is put forward when the pool has enough for it, and too little for every line before it.
void Contenders::ListFilings(std::size_t queue, std::vector<Filing>& filings) const {
  filings.clear();
  std::int64_t least_before = kTooMuch;
  for (Line* const line : waiting_.LinesOf(queue)) {
    std::span<const Charge> charges;
    if (!line->options.groups.empty()) charges = line->options.groups.front().front().charges;
    const std::int64_t need = charges.empty() ? kNothing : NeedOf(charges.front());
    if (need < least_before) {
      const auto [arrival, gang] = *line->gangs.begin();
      filings.push_back({.levels = {need, least_before},
                         .rank = RankInCycle(WouldBorrow(charges), line->priority, arrival),
                         .contender = {.queue = queue, .line = line, .gang = gang}});
      least_before = need;
    }
    if (books_[queue].spec->strict_fifo) break;
  }
}

void Contenders::Refile(std::size_t queue) {
  Queue& state = queues_[queue];
  std::map<Levels, Shelf>& shelves = state.cohort->shelves;
  state.is_touched = false;
  ListFilings(queue, fresh_);
  for (const Filing& old : state.filings) {
    if (std::ranges::find(fresh_, old) != fresh_.end()) continue;
    const auto shelf = shelves.find(old.levels);
    shelf->second.erase(old.rank);
    if (shelf->second.empty()) shelves.erase(shelf);
  }
  for (const Filing& filing : fresh_) {
    if (std::ranges::find(state.filings, filing) != state.filings.end()) continue;
    shelves[filing.levels].emplace(filing.rank, filing.contender);
  }
  state.filings.swap(fresh_);
}

// The level at the start says who is put forward. It then only falls, so a shelf that is too dear stays so.
void Contenders::Walk(const Cohort& cohort, const Visitor& visit) {
  for (const auto& [levels, shelf] : cohort.shelves) {
    if (levels.first > *cohort.pool) break;
    if (*cohort.pool >= levels.second) continue;
    cursors_.push_back({.need = levels.first, .next = shelf.begin(), .end = shelf.end()});
  }
  while (!cursors_.empty()) {
    Cursor& first = *std::ranges::min_element(cursors_, {}, [](const Cursor& each) { return each.next->first; });
    const Contender& contender = (first.next++)->second;
    visit(contender.queue, *contender.line, contender.gang);
    std::erase_if(cursors_, [&](const Cursor& each) { return each.next == each.end || each.need > *cohort.pool; });
  }
}

void Contenders::Cycle(const Visitor& visit) {
  cycling_.swap(stirred_);
  for (Cohort* const cohort : cycling_) {
    cohort->is_stirred = false;
    for (const std::size_t queue : cohort->touched) Refile(queue);
    cohort->touched.clear();
    Walk(*cohort, visit);
  }
  cycling_.clear();
}

}  // namespace fakefleet::kueue
