#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fakefleet {

// A fingerprint that tells one input from another. It is no defence against forgery.
class Digest {
 public:
  // One that costs nothing, and is empty whatever is added.
  static Digest Unwanted();

  void Add(std::string_view chunk);
  [[nodiscard]] std::string Hexadecimal() const;

 private:
  void Absorb(std::uint64_t word);

  std::uint64_t state_ = 0;
  bool is_wanted_ = true;
};

}  // namespace fakefleet
