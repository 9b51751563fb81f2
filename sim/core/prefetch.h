#pragma once

#include <cstddef>
#include <span>

namespace fakefleet {

// Starts to bring the objects into the cache, without waiting for them.
template <typename T>
void Prefetch(std::span<const T> objects) {
  constexpr std::size_t kCacheLine = 64;
  const std::span<const std::byte> bytes = std::as_bytes(objects);
  for (std::size_t at = 0; at < bytes.size(); at += kCacheLine) __builtin_prefetch(&bytes[at]);
  if (bytes.size() > alignof(T)) __builtin_prefetch(&bytes.back());
  // GCC takes a function that only prefetches for one without effect, and drops the calls to it.
  asm volatile("");
}

template <typename T>
void Prefetch(const T& object) {
  Prefetch(std::span<const T>(&object, 1));
}

}  // namespace fakefleet
