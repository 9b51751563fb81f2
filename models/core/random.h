#pragma once

#include <cstdint>
#include <string_view>

namespace fakefleet {

// A stream of random numbers that depends only on its seed and its keys, on every platform. Each purpose takes a
// stream of its own, so that two policies meet the same jobs and the same faults. The generator is SplitMix64;
// the standard library's distributions are avoided because their results differ between implementations.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::string_view purpose, std::string_view subject = {}, std::uint64_t index = 0);

  std::uint64_t Next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  // Uniform in [0, bound). Requires bound > 0.
  std::uint64_t Below(std::uint64_t bound) {
    __extension__ using Wide = unsigned __int128;
    return static_cast<std::uint64_t>(Wide{Next()} * bound >> 64);
  }
  // Uniform in the open interval (0, 1).
  double Uniform() { return (static_cast<double>(Next() >> 12) + 0.5) * 0x1p-52; }
  double Exponential(double mean);
  double StandardNormal();

 private:
  void Absorb(std::uint64_t key) { state_ = Next() ^ key; }

  std::uint64_t state_;
};

}  // namespace fakefleet
