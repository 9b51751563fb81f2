#include "sim/core/event_loop.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/core/random.h"

namespace fakefleet {
namespace {

TEST(EventLoop, FiresByTimeThenStageThenPosting) {
  EventLoop loop;
  std::vector<std::uint32_t> fired;
  const auto note = [&](TimerSubject subject) {
    fired.push_back(subject.id);
    return subject.id != 4;
  };
  const TimerKind arrival = loop.Register(Stage::kArrival, note);
  const TimerKind finish = loop.Register(Stage::kFinish, note);
  loop.Post({Duration{9}}, finish, {4});
  loop.Post({Duration{5}}, arrival, {2});
  loop.Post({Duration{5}}, arrival, {3});
  loop.Post({Duration{5}}, finish, {1});
  while (loop.next() != kNever) loop.Step();
  EXPECT_THAT(fired, testing::ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(loop.last_activity(), SimTime{Duration{5}}) << "a stale timer does not lengthen a run";
  EXPECT_THROW(loop.Post({Duration{8}}, finish), std::logic_error);
}

TEST(OrderedQueue, AgreesWithASortedSet) {
  RandomStream random(1, "test");
  OrderedQueue<std::uint64_t, std::less<>> queue;
  std::set<std::uint64_t> model;
  // It grows until it sorts in batches, and then runs dry.
  for (std::uint64_t step = 0; step < 150'000; ++step) {
    if (model.empty() || random.Below(10) < (step < 60'000 ? 7U : 3U)) {
      const std::uint64_t item = (step + random.Below(step % 3 == 0 ? 50 : 200'000)) << 20 | step;
      queue.Push(item);
      model.insert(item);
    } else {
      ASSERT_EQ(queue.Pop(), model.extract(model.begin()).value());
    }
  }
}

}  // namespace
}  // namespace fakefleet
