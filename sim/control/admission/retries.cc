#include <algorithm>

#include "sim/control/admission/api_admission.h"

namespace fakefleet {

// If `due` is past, the spell is due at the first of the retries after it that is not.
void ApiAdmission::Enqueue(Key key, SimTime due) {
  Spell& spell = spells_.at(key);
  const SimTime now = context_.loop.now();
  auto& [delay, longest] = spell.backoff;
  for (; due < now && delay > Duration{} && delay < longest; delay = std::min(2 * delay, longest)) due = due + delay;
  if (due < now && delay > Duration{}) due = due + delay * ((now - due + delay - Duration{1}) / delay);
  spell.due = delay > Duration{} ? due : SimTime{};
  lines_[book_->TermsOf(key.second).charge].emplace(spell.due, key);
}

void ApiAdmission::Dequeue(Key key) {
  const auto line = lines_.find(book_->TermsOf(key.second).charge);
  line->second.erase({spells_.at(key).due, key});
  if (line->second.empty()) lines_.erase(line);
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
    for (const auto& [charge, line] : lines_) {
      if ((!first || *line.begin() < *first) && book_->HasRoom(charge)) first = *line.begin();
    }
    if (!first) return has_retried;
    const auto [due, key] = *first;
    Spell& spell = spells_.at(key);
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
    spell.groups.erase(serial);
    if (spell.groups.empty()) Dequeue(key);
    if (is_active) retry_(group);
    has_retried |= is_active;
  }
}

}  // namespace fakefleet
