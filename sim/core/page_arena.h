#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

namespace fakefleet {

// Memory for a table that only grows and is read at random. Once the table is large, the rest of it asks the system for
// huge pages: otherwise nearly every read misses the TLB, which no prefetch hides.
class PageArena {
 public:
  static constexpr std::size_t kAlignment = 64;

  // Valid until the arena ends. Requires a multiple of kAlignment.
  void* Take(std::size_t bytes);

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::span<std::byte> Allocate(std::size_t bytes, std::size_t alignment);

  std::vector<std::unique_ptr<void, Free>> blocks_;
  std::span<std::byte> unused_;
  std::size_t taken_ = 0;
};

}  // namespace fakefleet
