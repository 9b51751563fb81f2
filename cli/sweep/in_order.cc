#include "cli/sweep/in_order.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace fakefleet {
namespace {

// Enough to keep the other threads busy behind one slow task, and few enough to bound memory and open files.
constexpr std::size_t kLeadPerThread = 4, kLeastLead = 32;
constexpr std::chrono::milliseconds kTick{200};

class OrderedTasks {
 public:
  OrderedTasks(std::size_t count, std::size_t threads, const std::function<Conclusion(std::size_t)>& task)
      : count_(count), lead_(std::max(kLeastLead, threads * kLeadPerThread)), task_(&task) {}

  void Work() {
    std::unique_lock lock(mutex_);
    while (true) {
      room_.wait(lock, [this] { return IsClosed() || started_ < concluded_ + lead_; });
      if (IsClosed()) return;
      const std::size_t index = started_++;
      Conclusion conclusion;
      Unlocked(lock, index, [&] { conclusion = (*task_)(index); });
      ready_.emplace(index, std::move(conclusion));
      ConcludeReady(lock);
    }
  }

  bool AwaitEnd(std::chrono::milliseconds longest) {
    std::unique_lock lock(mutex_);
    return ended_.wait_for(lock, longest, [this] { return HasEnded(); });
  }

  void ThrowEarliest() const {
    if (!errors_.empty()) std::rethrow_exception(errors_.begin()->second);
  }

 private:
  [[nodiscard]] bool IsClosed() const { return started_ == count_ || !errors_.empty(); }
  [[nodiscard]] bool HasEnded() const { return IsClosed() && concluded_ == started_; }

  void Unlocked(std::unique_lock<std::mutex>& lock, std::size_t index, const std::function<void()>& step) {
    std::exception_ptr error;
    lock.unlock();
    try {
      step();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (error) errors_.emplace(index, error);
  }

  // Only one thread can take the next conclusion, and none finds the one after it until that is done.
  void ConcludeReady(std::unique_lock<std::mutex>& lock) {
    while (auto next = ready_.extract(concluded_)) {
      if (next.mapped()) Unlocked(lock, next.key(), next.mapped());
      ++concluded_;
      room_.notify_all();
    }
    if (HasEnded()) ended_.notify_one();
  }

  std::size_t count_, lead_;
  const std::function<Conclusion(std::size_t)>* task_;
  std::mutex mutex_;
  std::condition_variable room_, ended_;
  std::size_t started_ = 0, concluded_ = 0;
  std::map<std::size_t, Conclusion> ready_;
  std::map<std::size_t, std::exception_ptr> errors_;
};

}  // namespace

std::size_t UsableCores() {
  // Slurm and mpirun bind a process to some of the machine's cores.
  if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0) {
    return static_cast<std::size_t>(CPU_COUNT(&cores));
  }
  return std::max(1U, std::thread::hardware_concurrency());
}

void RunInOrder(std::size_t count, std::size_t threads, const std::function<Conclusion(std::size_t)>& task,
                const std::function<void()>& tick) {
  OrderedTasks tasks(count, threads, task);
  std::vector<std::jthread> workers(std::min(count, threads));
  for (std::jthread& worker : workers) worker = std::jthread([&tasks] { tasks.Work(); });
  while (!tasks.AwaitEnd(kTick)) tick();
  workers.clear();
  tasks.ThrowEarliest();
}

}  // namespace fakefleet
