#include "sim/core/event_loop.h"

#include "models/core/check.h"

namespace fakefleet {

TimerKind EventLoop::Register(Stage stage, Handler handler) { return kinds_.Add({stage, std::move(handler)}); }

TimerKind EventLoop::RegisterBackground(Stage stage, Handler handler) {
  return kinds_.Add({stage, std::move(handler), true});
}

void EventLoop::Post(SimTime due, TimerKind kind, TimerSubject subject) {
  Check(due >= now_, "no timer is set in the past");
  const Stage when = kinds_[kind].stage;
  if (holds_still_ && due > SimTime{} && (when == Stage::kFault || when == Stage::kArrival)) return;
  const std::uint64_t stage = Index(when);
  if (kinds_[kind].is_background) ++background_timers_;
  timers_.Push({.due = due, .order = stage << 60 | ++posted_ << 8 | Index(kind), .subject = subject});
}

void EventLoop::Step() {
  now_ = next();
  while (next() == now_) {
    const Timer timer = timers_.Pop();
    const Registration& kind = kinds_[IdAt<TimerKind>(timer.order & 0xff)];
    if (kind.is_background) --background_timers_;
    if (kind.handler(timer.subject)) last_activity_ = now_;
  }
}

}  // namespace fakefleet
