#include "sim/core/event_loop.h"

#include "models/core/check.h"

namespace fakefleet {

TimerKind EventLoop::Register(Stage stage, Handler handler) { return kinds_.Add({stage, std::move(handler)}); }

void EventLoop::Post(SimTime due, TimerKind kind, TimerSubject subject) {
  Check(due >= now_, "no timer is set in the past");
  const std::uint64_t stage = Index(kinds_[kind].stage);
  timers_.Push({.due = due, .order = stage << 60 | ++posted_ << 8 | Index(kind), .subject = subject});
}

void EventLoop::Step() {
  now_ = next();
  while (next() == now_) {
    const Timer timer = timers_.Pop();
    if (kinds_[IdAt<TimerKind>(timer.order & 0xff)].handler(timer.subject)) last_activity_ = now_;
  }
}

}  // namespace fakefleet
