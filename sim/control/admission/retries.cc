#include <algorithm>

#include "sim/control/admission/api_admission.h"

namespace fakefleet {

// If `due` is past, the spell is due at the first of the retries after it that is not.
void ApiAdmission::Enqueue(Key key, SimTime due) {
  Spell& spell = spells_.at(key);
  const SimTime now = context_.loop.now();
  auto& [delay, longest] = spell.backoff;
  for (; due < now && delay > Duration{} && delay < longest; delay = std::min(2 * delay, longest)) due = due + delay;
  spell.period = due < now ? delay : Duration{};
  if (spell.period > Duration{}) due = SimTime{due.since_start % spell.period};
  spell.due = delay > Duration{} ? due : SimTime{};
  lines_[{book_->TermsOf(key.second).charge, spell.period}].emplace(spell.due, key);
}

void ApiAdmission::Dequeue(Key key) {
  const Spell& spell = spells_.at(key);
  const auto line = lines_.find({book_->TermsOf(key.second).charge, spell.period});
  line->second.erase({spell.due, key});
  if (line->second.empty()) lines_.erase(line);
}

std::pair<SimTime, ApiAdmission::Key> ApiAdmission::NextIn(const Line& line, Duration period) const {
  if (period == Duration{}) return *line.begin();
  const SimTime now = context_.loop.now(), phase{now.since_start % period};
  const auto next = line.lower_bound({phase, {}});
  if (next != line.end()) return {now + (next->first - phase), next->second};
  return {now + (line.begin()->first - phase + period), line.begin()->second};
}

void ApiAdmission::WakeSoon() {
  if (!std::exchange(is_waking_, true)) context_.loop.Post(context_.loop.now(), room_is_freed_);
}

// Each turn moves a spell's time up to the present, or takes a group out of its spell. A group comes back only when its
// line has no more room.
bool ApiAdmission::RetryWhatIsDue() {
  const SimTime now = context_.loop.now();
  if (next_retry_ != now) return false;
  next_retry_ = kNever;
  for (bool has_retried = false;;) {
    std::optional<std::pair<SimTime, Key>> first;
    for (const auto& [of, line] : lines_) {
      const std::pair<SimTime, Key> next = NextIn(line, of.second);
      if ((!first || next < *first) && book_->HasRoom(of.first)) first = next;
    }
    if (!first) return has_retried;
    const auto [due, key] = *first;
    const Spell& spell = spells_.at(key);
    const auto [serial, group] = *spell.groups.begin();
    const bool is_active = IsActive(group, serial);
    if (is_active && due > now) {
      context_.loop.Post(next_retry_ = due, retry_is_due_);
      return has_retried;
    }
    if (is_active && due < now && spell.backoff.first > Duration{}) {
      Dequeue(key);
      Enqueue(key, due);
      continue;
    }
    Withdraw(key, serial);
    if (is_active) retry_(group);
    has_retried |= is_active;
  }
}

}  // namespace fakefleet
