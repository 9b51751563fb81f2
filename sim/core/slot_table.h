#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "models/core/ids.h"
#include "sim/core/page_arena.h"

namespace fakefleet {

// Holds things that come and go, and gives their ids out again, so memory follows how many exist at once.
// References stay valid as it grows. A removed value is reset to its default, so each member must have one.
template <Id Key, typename Value>
class SlotTable {
 public:
  Value& operator[](Key id) { return (*pages_[Index(id) / kPageSize])[Index(id) % kPageSize]; }
  const Value& operator[](Key id) const { return (*pages_[Index(id) / kPageSize])[Index(id) % kPageSize]; }

  // The id of a default value.
  Key Add() {
    if (!vacant_.empty()) {
      const Key id = vacant_.back();
      vacant_.pop_back();
      return id;
    }
    if (used_ % kPageSize == 0) pages_.emplace_back(new (arena_.Take(sizeof(Page))) Page);
    return IdAt<Key>(used_++);
  }
  void Remove(Key id) {
    // In place: assigning a temporary costs several times as much.
    Value* const value = &(*this)[id];
    std::destroy_at(value);
    new (value) Value;
    vacant_.push_back(id);
  }

  // Vacant ones too.
  [[nodiscard]] IdsBelow<Key> ids() const { return IdsBelow<Key>(used_); }
  [[nodiscard]] std::size_t size() const { return used_ - vacant_.size(); }

 private:
  static constexpr std::size_t kPageSize = 512;
  using Page = std::array<Value, kPageSize>;

  static_assert(alignof(Page) <= PageArena::kAlignment);
  struct Destroy {
    void operator()(Page* page) const { std::destroy_at(page); }
  };

  PageArena arena_;
  std::vector<std::unique_ptr<Page, Destroy>> pages_;
  std::vector<Key> vacant_;
  std::size_t used_ = 0;
};

}  // namespace fakefleet
