#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <vector>

namespace fakefleet {

// A priority queue that avoids a large heap, whose every step is a cache miss. Items that arrive in order go onto a
// deque. Of many that do not, those that are not due soon wait unsorted, and are sorted a batch at a time.
// `Before` must be a strict total order, so that the result never depends on where an item was kept.
template <typename T, typename Before>
class OrderedQueue {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  // Requires !empty(), as does Pop.
  [[nodiscard]] const T& front() const { return *front_; }

  OrderedQueue() = default;
  OrderedQueue(const OrderedQueue&) = delete;
  OrderedQueue& operator=(const OrderedQueue&) = delete;

  // An item that is due after some `ahead` others, if one is known. For fetching what it refers to in good time.
  [[nodiscard]] const T* Upcoming(std::size_t ahead) const {
    return ahead < batch_.size() ? &batch_[batch_.size() - 1 - ahead] : nullptr;
  }

  void Push(const T& item) {
    ++size_;
    if (in_order_.empty() || Before{}(in_order_.back(), item)) {
      in_order_.push_back(item);
    } else if (!later_.empty() && Before{}(batch_.front(), item)) {
      later_.push_back(item);
    } else {
      heap_.push_back(item);
      std::ranges::push_heap(heap_, After{});
      if (heap_.size() > kLargestHeap && later_.empty()) Spill();
    }
    FindFront();
  }

  T Pop() {
    const T first = *front_;
    --size_;
    if (!heap_.empty() && front_ == &heap_.front()) {
      std::ranges::pop_heap(heap_, After{});
      heap_.pop_back();
    } else if (!batch_.empty() && front_ == &batch_.back()) {
      batch_.pop_back();
      if (batch_.empty()) TakeBatch();
    } else {
      in_order_.pop_front();
    }
    FindFront();
    return first;
  }

 private:
  static constexpr std::size_t kLargestHeap = 8192;

  struct After {
    bool operator()(const T& a, const T& b) const { return Before{}(b, a); }
  };

  void FindFront() {
    front_ = in_order_.empty() ? nullptr : &in_order_.front();
    if (!heap_.empty() && (front_ == nullptr || Before{}(heap_.front(), *front_))) front_ = &heap_.front();
    if (!batch_.empty() && (front_ == nullptr || Before{}(batch_.back(), *front_))) front_ = &batch_.back();
  }

  void Spill() {
    later_.swap(heap_);
    later_.insert(later_.end(), batch_.begin(), batch_.end());
    TakeBatch();
  }

  void TakeBatch() {
    const std::size_t count = std::min(later_.size(), std::max(kLargestHeap / 8, later_.size() / 6));
    const auto first = later_.end() - static_cast<std::ptrdiff_t>(count);
    std::nth_element(later_.begin(), first, later_.end(), After{});
    batch_.assign(first, later_.end());
    later_.erase(first, later_.end());
    std::ranges::sort(batch_, After{});
  }

  std::deque<T> in_order_;
  std::vector<T> heap_;
  std::vector<T> batch_;  // The first item last.
  std::vector<T> later_;  // Each comes after all of the batch, which is not empty if this is not.
  const T* front_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace fakefleet
