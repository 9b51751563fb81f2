#pragma once

#include <cstdint>
#include <functional>
#include <tuple>

#include "models/core/ids.h"
#include "models/core/time.h"
#include "sim/core/ordered_queue.h"

namespace fakefleet {

// The order of things within one instant. Scheduling comes after them all.
enum class Stage : std::uint8_t { kFinish, kFault, kArrival, kController };

enum class TimerKind : std::uint8_t {};

// Whom a timer is for. The serial number tells one attempt from the next, so that a stale timer does nothing.
struct TimerSubject {
  std::uint32_t id = 0, serial = 0;
};

// Owns the clock and the pending timers of one run. Timers due at one instant fire by stage, then in the order in which
// they were posted, so a scenario and seed always replay alike. Use from one thread; loops share nothing.
class EventLoop {
 public:
  // Returns false if the timer was stale.
  using Handler = std::function<bool(TimerSubject)>;

  // If it holds still, no fault or arrival comes after the first instant.
  explicit EventLoop(bool holds_still = false) : holds_still_(holds_still) {}

  // Call before the first timer fires. Whatever `handler` refers to must outlive the loop's last step.
  TimerKind Register(Stage stage, Handler handler);
  // For timers that come for ever, and so are no reason to go on.
  TimerKind RegisterBackground(Stage stage, Handler handler);
  // A past `due` is a bug and stops the run, in every build.
  void Post(SimTime due, TimerKind kind, TimerSubject subject = {});

  [[nodiscard]] bool holds_still() const { return holds_still_; }
  [[nodiscard]] SimTime now() const { return now_; }
  // kNever if no timer is left.
  [[nodiscard]] SimTime next() const { return timers_.empty() ? kNever : timers_.front().due; }
  [[nodiscard]] bool has_foreground_timers() const { return timers_.size() > background_timers_; }
  // When a timer that was not stale last fired.
  [[nodiscard]] SimTime last_activity() const { return last_activity_; }

  // The subject of a timer of this kind that is due after some `ahead` others, if one is known. It may be stale.
  [[nodiscard]] const TimerSubject* Upcoming(TimerKind kind, std::size_t ahead) const {
    const Timer* timer = timers_.Upcoming(ahead);
    return timer != nullptr && (timer->order & 0xff) == Index(kind) ? &timer->subject : nullptr;
  }

  // Moves to the next instant and fires all that is due then, including what that posts. Requires a timer.
  void Step();
  // Sets the clock for the end of a run; no timer fires afterwards.
  void StopAt(SimTime end) { now_ = end; }

 private:
  struct Timer {
    SimTime due;
    std::uint64_t order;  // From the top: the stage, a running number, the kind.
    TimerSubject subject;
  };
  struct Earlier {
    bool operator()(const Timer& a, const Timer& b) const {
      return a.due == b.due ? a.order < b.order : a.due.since_start.count() < b.due.since_start.count();
    }
  };
  struct Registration {
    Stage stage;
    Handler handler;
    bool is_background = false;
  };

  bool holds_still_;
  IdVector<TimerKind, Registration> kinds_;
  OrderedQueue<Timer, Earlier> timers_;
  std::uint64_t posted_ = 0;
  std::size_t background_timers_ = 0;
  SimTime now_{}, last_activity_{};
};

}  // namespace fakefleet
