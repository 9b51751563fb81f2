#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <vector>

namespace fakefleet {

// A priority queue for items that mostly arrive in order: those cost no more than a push onto a deque, and only the
// others go into a heap. `Before` must be a strict total order, so that the result never depends on which was used.
template <typename T, typename Before>
class OrderedQueue {
 public:
  [[nodiscard]] bool empty() const { return sorted_.empty() && heap_.empty(); }
  [[nodiscard]] std::size_t size() const { return sorted_.size() + heap_.size(); }
  // Requires !empty(), as does Pop.
  [[nodiscard]] const T& front() const { return SortedLeads() ? sorted_.front() : heap_.front(); }

  void Push(const T& item) {
    if (sorted_.empty() || Before{}(sorted_.back(), item)) {
      sorted_.push_back(item);
      return;
    }
    std::size_t hole = heap_.size();
    heap_.push_back(item);
    for (; hole > 0 && Before{}(item, heap_[(hole - 1) / kFanOut]); hole = (hole - 1) / kFanOut) {
      heap_[hole] = heap_[(hole - 1) / kFanOut];
    }
    heap_[hole] = item;
  }

  T Pop() {
    const T first = front();
    if (SortedLeads()) {
      sorted_.pop_front();
    } else {
      PopHeap();
    }
    return first;
  }

 private:
  static constexpr std::size_t kFanOut = 4;  // Half the cache misses of a binary heap.

  [[nodiscard]] bool SortedLeads() const {
    return heap_.empty() || (!sorted_.empty() && Before{}(sorted_.front(), heap_.front()));
  }

  void PopHeap() {
    const T last = heap_.back();
    heap_.pop_back();
    if (heap_.empty()) return;
    std::size_t hole = 0;
    for (std::size_t child = 1; child < heap_.size(); child = hole * kFanOut + 1) {
      std::size_t least = child;
      for (std::size_t other = child + 1; other < std::min(child + kFanOut, heap_.size()); ++other) {
        least = Before{}(heap_[other], heap_[least]) ? other : least;
      }
      if (!Before{}(heap_[least], last)) break;
      heap_[hole] = heap_[least];
      hole = least;
    }
    heap_[hole] = last;
  }

  std::deque<T> sorted_;
  std::vector<T> heap_;
};

}  // namespace fakefleet
