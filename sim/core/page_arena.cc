#include "sim/core/page_arena.h"

#include <sys/mman.h>

#include <new>
#include <utility>

namespace fakefleet {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::size_t kSmallTable = kHugePage / 2;
constexpr std::size_t kSlab = 4 * kHugePage;

}  // namespace

std::span<std::byte> PageArena::Allocate(std::size_t bytes, std::size_t alignment) {
  void* const block = blocks_.emplace_back(std::aligned_alloc(alignment, bytes)).get();
  if (block == nullptr) throw std::bad_alloc();
  return {static_cast<std::byte*>(block), bytes};
}

void* PageArena::Take(std::size_t bytes) {
  taken_ += bytes;
  if (taken_ <= kSmallTable || bytes > kSlab) return Allocate(bytes, kAlignment).data();
  if (unused_.size() < bytes) {
    unused_ = Allocate(kSlab, kHugePage);
#ifdef MADV_HUGEPAGE
    madvise(unused_.data(), unused_.size(), MADV_HUGEPAGE);  // Only a hint, so a refusal does not matter.
#endif
  }
  return std::exchange(unused_, unused_.subspan(bytes)).data();
}

}  // namespace fakefleet
