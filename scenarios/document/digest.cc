#include "scenarios/document/digest.h"

#include <fmt/format.h>

#include <cstring>

namespace fakefleet {

void Digest::Absorb(std::uint64_t word) {
  state_ = (state_ ^ word) * 0xbf58476d1ce4e5b9;
  state_ = (state_ ^ (state_ >> 29U)) * 0x94d049bb133111eb;
  state_ ^= state_ >> 32U;
}

Digest Digest::Unwanted() {
  Digest digest;
  digest.is_wanted_ = false;
  return digest;
}

void Digest::Add(std::string_view chunk) {
  if (!is_wanted_) return;
  Absorb(chunk.size());
  std::uint64_t word = 0;
  for (; chunk.size() >= sizeof word; chunk.remove_prefix(sizeof word)) {
    std::memcpy(&word, chunk.data(), sizeof word);
    Absorb(word);
  }
  for (const char byte : chunk) Absorb(static_cast<unsigned char>(byte));
}

std::string Digest::Hexadecimal() const { return is_wanted_ ? fmt::format("{:016x}", state_) : ""; }

}  // namespace fakefleet
