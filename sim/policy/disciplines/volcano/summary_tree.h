#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <vector>

namespace fakefleet {

// Keeps the sum of a row of items, where `T{}` is nothing and `+` may as well take a least or a greatest. Sums are made
// afresh from their parts, so rounding does not build up as it would in a running total.
template <typename T>
class SummaryTree {
 public:
  explicit SummaryTree(std::size_t size) : leaves_(std::bit_ceil(size)), nodes_(2 * leaves_) {}

  [[nodiscard]] const T& all() const { return nodes_[1]; }
  void Set(std::size_t index, const T& item) {
    T sum = item;
    for (std::size_t node = leaves_ + index; node > 0 && !(nodes_[node] == sum); node /= 2) {
      nodes_[node] = sum;
      sum = sum + nodes_[node ^ 1U];
    }
  }

  // The first item from `from` on for which `holds`. That must be true of every sum with such an item in it.
  template <typename Holds>
  [[nodiscard]] std::optional<std::size_t> Find(Holds holds, std::size_t from = 0) const {
    if (from >= leaves_) return std::nullopt;
    for (std::size_t node = from == 0 ? 1 : leaves_ + from;;) {
      if (holds(nodes_[node])) {
        if (node >= leaves_) return node - leaves_;
        node *= 2;
      } else {
        node >>= std::countr_one(node);
        if (node++ == 0) return std::nullopt;
      }
    }
  }

 private:
  std::size_t leaves_;
  std::vector<T> nodes_;
};

}  // namespace fakefleet
